"""Redirect editable installs from a repository's other checkouts to the one that clp runs commands in.

CLP_CHECKOUTS has one checkout on each line, the target first. Python imports this module after it has
processed the .pth files. It must run on every Python 3, and it changes nothing on disk.
"""
import importlib.machinery
import importlib.util
import os
import sys

CHECKOUTS = [os.path.realpath(top) for top in os.environ.get("CLP_CHECKOUTS", "").splitlines()]


def is_inside(path, directory):
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(directory.rstrip(os.sep) + os.sep))


def map_path(path):
    """Return the counterpart of path in the target checkout, unless path belongs to a Python installation."""
    resolved = os.path.realpath(path)
    top = max((top for top in CHECKOUTS if is_inside(resolved, top)), key=len, default=None)
    if top is None or top == CHECKOUTS[0] or "site-packages" in resolved[len(top):].split(os.sep):
        return path
    for prefix in map(os.path.realpath, (sys.prefix, sys.base_prefix)):
        if prefix != top and is_inside(prefix, top) and is_inside(resolved, prefix):
            return path
    return CHECKOUTS[0] + resolved[len(top):]


def redirect_finder(finder):
    """Make an editable install's import hook load the target checkout's files, or fail."""
    module = sys.modules.get(finder.__module__)
    if isinstance(getattr(module, "MAPPING", None), dict):  # setuptools
        module.MAPPING.update({name: map_path(path) for name, path in module.MAPPING.items()})
        for paths in getattr(module, "NAMESPACES", {}).values():
            paths[:] = map(map_path, paths)
        return
    find_original = finder.find_spec

    def find_spec(name, *arguments, **keywords):
        spec = find_original(name, *arguments, **keywords)
        if spec is None or not spec.has_location or map_path(spec.origin) == spec.origin:
            return spec
        origin = map_path(spec.origin)
        if not os.path.exists(origin):
            raise ModuleNotFoundError("%s is missing, and %s is in another checkout" % (origin, spec.origin), name=name)
        return importlib.util.spec_from_file_location(name, origin)

    finder.find_spec = staticmethod(find_spec) if isinstance(finder, type) else find_spec


def redirect_imports():
    explicit = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    for index, path in enumerate(sys.path):
        # clp retains a PYTHONPATH entry only if it is untracked and the target checkout lacks it.
        if os.path.isabs(path) and (path not in explicit or os.path.exists(map_path(path))):
            sys.path[index] = map_path(path)
    for finder in sys.meta_path:
        if "editable" in getattr(finder, "__module__", ""):
            redirect_finder(finder)


def run_shadowed_module():
    """Run the sitecustomize module that Python would have imported without this one."""
    directory_name = os.path.basename(os.path.dirname(__file__))
    spec = importlib.machinery.PathFinder.find_spec(__name__, [path for path in sys.path if os.path.basename(path) != directory_name])
    if spec is not None and spec.loader is not None:
        sys.modules[__name__] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


redirect_imports()
run_shadowed_module()
