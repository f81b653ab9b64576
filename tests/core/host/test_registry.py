import json
import os
import sys

import pytest

from regress_core.base.errors import InputError
from regress_core.host import trial_records
from regress_core.host.loading import load
from regress_core.host.registry import Registry, default_registry
from regress_core.host.sources import find_sources, plugin_folder, set_enabled

SEGFAULT = "import faulthandler; faulthandler._sigsegv()"
SURVEY = """
import dataclasses, json
from regress_core.host.registry import Registry
from regress_core.host.sources import find_sources
registry = Registry([source.name for source in find_sources() if source.built_in])
print(json.dumps({p.name: dataclasses.asdict(p) for p in registry.plugins() if p.enabled}))
"""


def hook(body):
    return f"@rg.hookimpl\ndef regress_methods():\n    {body}"


def offer(arguments):
    return hook(f"return [rg.Method({arguments})]")


def by_name(registry):
    return {plugin.name: plugin for plugin in registry.plugins()}


@pytest.fixture
def survey(python):
    def run():
        finished = python("-c", SURVEY)
        assert finished.returncode == 0, finished.stderr
        return json.loads(finished.stdout)

    return run


@pytest.fixture
def trials(monkeypatch):
    """The names of the plugins that are tried out, in order."""
    names, try_out = [], trial_records.try_out
    monkeypatch.setattr(
        trial_records, "try_out", lambda s, c: names.append(s.name) or try_out(s, c)
    )
    return names


def test_each_built_in_loads_and_is_named_after_its_method():
    plugins = Registry().plugins()
    assert len(plugins) >= 9
    for plugin in plugins:
        assert (plugin.error, plugin.origin, plugin.methods) == (None, "Built in", (plugin.name,))


def test_asking_for_a_built_in_imports_no_other_plugin(python, add_file):
    add_file("noisy", "print('imported')")
    finished = python(
        "-c",
        "import sys; from regress_core.host.registry import default_registry\n"
        "default_registry().method('linear'); print(*sys.modules)",
    )
    modules = set(finished.stdout.split())
    assert "regress_plugins.linear" in modules
    assert not modules & {"regress_plugins.kernel_ensemble", "regress_plugins.curve"}
    assert finished.stderr == ""


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("import no_such_library", "No module named 'no_such_library' (bad.py, line 18)"),
        ("def (", "SyntaxError: invalid syntax (bad.py, line 18)"),
        ("import sys; sys.exit(3)", "it called sys.exit(3)"),
        ("input()", "EOFError"),
        ("del regress_methods", "no function regress_methods marked with @rg.hookimpl"),
        ("@rg.hookimpl\ndef regress_methods(app): pass", "app"),
        (hook("raise BaseException('odd')"), "failed in regress_methods: BaseException: odd"),
        (hook("pass"), "must return a list of rg.Method, not NoneType"),
        (hook("return [42]"), "must be rg.Method, but is of type int"),
        (offer("'a b', 'T', Params, Mean, fit"), "id must be made of letters"),
        (offer("'a', None, Params, Mean, fit"), "title must be text"),
        (offer("'a', 'T', dict, Mean, fit"), "params must be a subclass of rg.Params"),
        (offer("'a', 'T', Params, Mean, None"), "fit must be a function"),
        (offer("'a', 'T', Params, Mean, fit, rank='top'"), "rank must be a whole number"),
        (offer("'a', 'T', Params, Mean, fit, presets={'p': {'k': 1}}"), "no parameter “k”"),
        ("class Mean(rg.Model): pass", "model must define predict"),
        ("class Params(rg.Params): k: int", "parameter “k” needs a default"),
        ("class Params(rg.Params): k: int = rg.param(0, ge=1)", "Parameter “k” cannot be 0"),
        ("class Params(rg.Params): k: rg.Array = None", "cannot be made into a form"),
        ("class Params(rg.Params): k: 'Missing' = None", "cannot be made into a form"),
    ],
)
def test_a_fault_in_a_plugin_is_explained(add_file, extra, message):
    add_file("bad", extra)
    loaded = load(find_sources()[-1])
    assert not loaded.methods
    assert message in "".join(loaded.faults)


def test_one_bad_hook_or_method_leaves_the_plugins_others(add_file):
    add_file(
        "mixed",
        """
        @rg.hookimpl(specname="regress_methods")
        def failing():
            raise RuntimeError("no")

        @rg.hookimpl(specname="regress_methods")
        def more():
            return [None, rg.Method("acme.more", "More", Params, Mean, fit)]
        """,
    )
    loaded = load(find_sources()[-1])
    assert {method.id for method in loaded.methods} == {"acme.mixed", "acme.more"}
    assert len(loaded.faults) == 2


def test_plugins_that_crash_hang_or_print_cost_only_themselves(
    add_file, add_package, mean_source, survey, monkeypatch
):
    monkeypatch.setenv("REGRESS_PLUGIN_SECONDS", "2")
    add_file("crash", SEGFAULT)
    add_file("hang", hook("import threading; threading.Event().wait()"))
    add_file("quit", "import os; os._exit(0)")
    add_file("talk", "import os; print('hello'); os.write(1, b'hello'); __version__ = '3.0'")
    add_file("_ignored", SEGFAULT)
    add_package("acme_crash", mean_source("acme.x", hook(SEGFAULT)))
    add_package("acme_good", mean_source("acme.good"), entry_point="linear")
    plugins = survey()

    errors = {name: plugin["error"] for name, plugin in plugins.items() if plugin["error"]}
    assert errors.keys() == {"crash.py", "hang.py", "quit.py", "acme_crash"}
    assert "“crash.py” crashed while loading (crash.py, line 18)" in errors["crash.py"]
    assert "“acme_crash” crashed while loading (acme_crash.py, line 20)" in errors["acme_crash"]
    assert "“hang.py” was still loading after 2 seconds (hang.py, line 20)" in errors["hang.py"]
    assert "exit status 0" in errors["quit.py"]
    working = {n: (p["version"], p["methods"]) for n, p in plugins.items() if n not in errors}
    assert working == {
        "talk.py": ("3.0", ["acme.talk"]),
        "linear (Package acme_good)": ("1.2", ["acme.good"]),
    }


def test_an_id_stays_with_its_first_owner(add_file):
    add_file("a", method_id="linear")
    add_file("b", method_id="shared")
    add_file("c", method_id="shared")
    registry = Registry()
    assert registry.method("linear").fit.__module__ == "regress_plugins.linear"
    assert registry.method("shared").fit.__module__.endswith("_b")
    plugins = by_name(registry)
    assert "“a.py” reuses the id “linear”, which belongs to a built-in" in plugins["a.py"].error
    assert "which belongs to “b.py”" in plugins["c.py"].error
    assert plugins["b.py"].error is None
    with pytest.raises(InputError, match="disabled"):
        Registry(["linear"]).method("linear")


def test_a_pass_is_remembered_until_the_file_changes(add_file, trials):
    add_file("one")
    Registry().method("acme.one")
    Registry().method("acme.one")
    assert trials == ["one.py"]
    add_file("one", SEGFAULT)
    with pytest.raises(InputError, match=r"“acme\.one” is not available\. Plugin “one\.py” crash"):
        Registry().method("acme.one")


def test_a_remembered_plugin_is_imported_only_when_wanted(add_file):
    add_file("wanted")
    add_file("unwanted")
    Registry().method("acme.wanted")
    assert "regress_user_plugin_unwanted" not in sys.modules


def test_a_plugin_that_starts_crashing_unedited_does_so_only_once(add_file, python, survey, site):
    add_file("moody", f"import os\nif os.path.exists({str(site / 'sulk')!r}): {SEGFAULT}")
    assert survey()["moody.py"]["error"] is None
    (site / "sulk").touch()
    python("-c", SURVEY)
    assert "crashed" in survey()["moody.py"]["error"]


def test_plugins_that_cannot_share_a_process_clash_only_once(add_file, python, survey):
    add_file("first", "import sys; sys.taken = True")
    add_file("second", f"import sys\nif hasattr(sys, 'taken'): {SEGFAULT}")
    python("-c", SURVEY)
    for _ in range(2):
        plugins = survey()
        assert plugins["first.py"]["methods"] and "crashed" in plugins["second.py"]["error"]


def test_an_edit_within_the_same_second_is_picked_up(add_file, add_package, mean_source, survey):
    paths = [add_file("old"), add_package("acme", mean_source("pack.old"))]
    survey()
    for path in paths:
        before = path.stat()
        path.write_text(path.read_text().replace(".old", ".new"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [plugin["methods"] for plugin in survey().values()] == [["pack.new"], ["acme.new"]]


def test_an_editable_install_is_found_by_a_process_that_never_read_its_pth(
    add_package, mean_source, site, tmp_path, survey
):
    add_package("acme", mean_source("acme.late"), folder=tmp_path)
    (site / "acme.pth").write_text(str(tmp_path))
    assert survey()["acme"]["methods"] == ["acme.late"]


def test_a_disabled_plugin_is_never_run_and_says_so(add_file, trials):
    add_file("off")
    default_registry().method("acme.off")
    set_enabled("off.py", False)
    add_file("off", SEGFAULT)
    with pytest.raises(InputError, match=r"“off\.py”, which is disabled"):
        default_registry().method("acme.off")
    assert not by_name(default_registry())["off.py"].enabled
    assert trials == ["off.py"]
    add_file("off")
    set_enabled("off.py", True)
    assert default_registry().method("acme.off").title == "Mean"


def test_an_unknown_id_mentions_the_plugins_that_might_have_had_it(add_file):
    add_file("broken", "1 / 0")
    with pytest.raises(InputError, match=r"(?s)Installed: .*linear.*“lasso”.*“broken\.py”.*Zero"):
        Registry(["lasso"]).method("acme.broken")


def test_the_default_registry_follows_the_home_folder(monkeypatch, tmp_path):
    first = default_registry()
    assert default_registry() is first
    monkeypatch.setenv("REGRESS_HOME", str(tmp_path / "elsewhere"))
    assert default_registry() is not first
    assert plugin_folder() == tmp_path / "elsewhere" / "plugins"


def test_plugins_load_when_records_cannot_be_kept(add_file, regress_home):
    add_file("one")
    (regress_home / "plugin-trials").write_text("a file where the folder should be")
    assert Registry().method("acme.one").title == "Mean"
