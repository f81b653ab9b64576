@echo off
rem Makes "regress" and "python" mean Regress's own, in this window only.
set "PYTHONHOME="
set "PYTHONPATH="
set "PYTHONNOUSERSITE=1"
set "PATH=%~dp0..;%~dp0;%~dp0Scripts;%PATH%"
echo Try "regress --help". To add a plugin package: python -m pip install NAME
