"""Loaded into every Python process of a test command.

It keeps imports inside the slot, and notes which of the watched files are loaded and which of their lines run.
"""
import atexit
import importlib.machinery
import importlib.util
import json
import os
import sys
import threading

HERE = os.path.dirname(os.path.abspath(__file__))


def note(kind, facts):
    with open(os.path.join(HERE, "%s-%d.json" % (kind, os.getpid())), "w") as file:
        json.dump(facts, file)


class SlotFirst:
    """An editable install leads to the user's checkout, where the code is as it was before the change."""

    def __init__(self, checkout, slot):
        self.checkout, self.slot = checkout + os.sep, slot + os.sep

    def moved(self, path):
        real = os.path.realpath(path) + os.sep
        installed = "-packages" + os.sep in real or real.startswith(os.path.realpath(sys.base_prefix) + os.sep + "lib")
        return (self.slot + real[len(self.checkout):]).rstrip(os.sep) if real.startswith(self.checkout) and not installed else path

    def find_spec(self, name, path=None, target=None):
        for finder in sys.meta_path:
            if "editable" not in getattr(finder, "__module__", ""):
                continue
            spec = finder.find_spec(name, path, target)
            if spec and spec.origin and self.moved(spec.origin) != spec.origin and spec.origin.endswith(".py"):
                return importlib.util.spec_from_file_location(name, self.moved(spec.origin))
        return None


def watch(slot, watched):
    # By the name of each file that has run: its lines, if it is watched. An audit hook could tell which files load,
    # but is called for so much else that it doubles the cost.
    lines, paths = {}, {}

    def own_path(name):
        path = os.path.abspath(name) if name.endswith(".py") else ""
        return path[len(slot) + 1:] if path.startswith(slot + os.sep) and "-packages" + os.sep not in path else None

    def lines_of(name):
        if name not in lines:
            paths[name] = own_path(name)
            lines[name] = set() if paths[name] in watched else None
        return lines[name]

    def on_line(code, line):
        seen = lines_of(code.co_filename)
        if seen is not None:
            seen.add(line)
        return sys.monitoring.DISABLE

    def in_watched(frame, event, arg):
        lines[frame.f_code.co_filename].add(frame.f_lineno)
        return in_watched

    def on_call(frame, event, arg):
        name = frame.f_code.co_filename
        return None if (lines[name] if name in lines else lines_of(name)) is None else in_watched

    def finish():
        # Another tracer, such as coverage.py's, may have taken this one's place.
        traced = hasattr(sys, "monitoring") or sys.gettrace() is on_call
        # What runs after this finds the modules half gone.
        if hasattr(sys, "monitoring"):
            sys.monitoring.set_events(4, 0)
        elif traced:
            sys.settrace(None)
        modules = [each for each in list(sys.modules.values()) if type(each) is type(sys)]
        loaded = {*paths.values(), *(own_path(str(vars(each).get("__file__"))) for each in modules)} - {None}
        ran = {}
        for name, seen in list(lines.items()):
            if seen is not None:
                ran.setdefault(paths[name], []).extend(seen)
        note("python", {"loaded": sorted(loaded), "ran": ran if traced else None})

    if hasattr(sys, "monitoring"):
        sys.monitoring.use_tool_id(4, "sheaf")
        sys.monitoring.register_callback(4, sys.monitoring.events.LINE, on_line)
        sys.monitoring.set_events(4, sys.monitoring.events.LINE)
    else:
        threading.settrace(on_call)
        sys.settrace(on_call)
    note("python", {"blind": True})
    atexit.register(finish)


def start():
    with open(os.path.join(HERE, "probe.json"), encoding="utf-8") as file:
        probe = json.load(file)
    finder = SlotFirst(probe["checkout"], probe["slot"])
    sys.path[:] = [finder.moved(entry) if entry else entry for entry in sys.path]
    sys.meta_path.insert(0, finder)
    if any(os.path.basename(word) in ("pytest", "py.test") for word in getattr(sys, "orig_argv", [])[:4]):
        os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [os.environ.get("PYTEST_PLUGINS"), "sheaf_report"]))
    if probe["watched"]:
        watch(probe["slot"], set(probe["watched"]))


def run_the_one_this_hides():
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != HERE])
    if spec:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


try:
    start()
except Exception:
    pass  # What is not noted is unknown, and the tests must not fail for it.
run_the_one_this_hides()
