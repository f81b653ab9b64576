"""Plain text on one line, cut short where it does not fit."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

ON_ONE_LINE = Qt.AlignmentFlag.AlignVCenter.value | Qt.TextFlag.TextDontClip.value


def elide(font: QFont, text: str, width: float) -> str:
    """Cut in the middle, since long names tend to differ at their ends."""
    line = " ".join(text.splitlines())
    return QFontMetricsF(font).elidedText(line, Qt.TextElideMode.ElideMiddle, width + 1)


def draw_text(
    painter: QPainter,
    box: QRectF,
    text: str,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignHCenter,
) -> None:
    if text:
        painter.drawText(box, align.value | ON_ONE_LINE, elide(painter.font(), text, box.width()))


def draw_turned_text(
    painter: QPainter,
    pivot: QPointF,
    degrees: float,
    text: str,
    width: float,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignHCenter,
) -> None:
    """Text turned clockwise about `pivot`, which is its middle or, if aligned right, its end."""
    painter.save()
    painter.translate(pivot)
    painter.rotate(degrees)
    left = -width if align == Qt.AlignmentFlag.AlignRight else -width / 2
    draw_text(painter, QRectF(left, -10, width, 20), text, align)
    painter.restore()
