"""The process's one JVM, started when it is first needed, and the WEKAs loaded into it."""

import functools
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import jpype

from weka_compact.bridge import forks, offer  # noqa: F401 (`offer` works by being imported)
from weka_compact.bridge.helper import helper_jar
from weka_compact.bridge.home import users_home
from weka_compact.bridge.launch import launch
from weka_compact.bridge.launch import pinned_options as pinned_options
from weka_compact.bridge.releases import BUNDLED, Release, find_release
from weka_compact.bridge.runtime import HEAP_ADVICE
from weka_compact.errors import JavaError, LearnerError
from weka_compact.parallel import ForkSafeLock, interruptibly

R = TypeVar("R")

_starting = ForkSafeLock()


def start(brief: bool = False) -> None:
    """Start the JVM, unless this process has one already.

    A `brief` one goes without the optimising compiler, which a second of work does not repay.
    """
    forks.refuse_in_child()
    with _starting:
        if jpype.isJVMStarted():
            return
        with forks.launching():
            launch(_class_path(find_release()), brief)
        try:
            _load_packages(find_release(), _loader(find_release()))
        except jpype.JException as error:
            raise JavaError(
                f"WEKA could not load the packages in {users_home()}: {error}. Remove the broken "
                "one, or unset WEKA_HOME."
            ) from None
        finally:
            # The thread that starts a JVM would otherwise hold up its shutdown.
            jpype.JClass("java.lang.Thread").detach()
            share_with_wrapper()


def share_with_wrapper() -> None:
    """Tell python-weka-wrapper3 that the JVM runs, so that its `jvm.start()` does nothing."""
    handlers = logging.root.handlers[:]
    import weka.core.jvm

    logging.root.handlers[:] = handlers  # that import would disable a user's own basicConfig()
    weka.core.jvm.started = True


def _class_path(release: Release) -> list[Path]:
    return [*release.jars, helper_jar(release.generation)]


@functools.cache
def _loader(release: Release) -> Any:
    """The bundled WEKA is shared with the wrapper; any other is kept apart from it."""
    loaders, file = jpype.JClass("java.lang.ClassLoader"), jpype.JClass("java.io.File")
    shared = release == find_release()
    parent = loaders.getSystemClassLoader() if shared else loaders.getPlatformClassLoader()
    urls = [file(str(jar)).toURI().toURL() for jar in _class_path(release)]
    loader = jpype.JClass("java.net.URLClassLoader")(urls, parent)
    if not shared:
        _load_packages(release, loader)
    return loader


def _load_packages(release: Release, loader: Any) -> None:
    """Those under WEKA_HOME, if the user set it. WEKA 3.6 has no packages."""
    if users_home() and release.generation != "3.6":
        manager = jpype.JClass("weka.core.WekaPackageManager", loader=loader)
        manager.m_offline = True
        manager.loadPackages(False, True, False)  # quietly, and with nothing for WEKA's windows


@functools.cache
def _initialised_loader(release: Release) -> Any:
    """Capabilities, the package manager and the logger set each other up when first used. Doing
    that once, under the lock, keeps two threads from entering the circle at different points."""
    jpype.JClass("weka.core.Capabilities", loader=_loader(release))
    return _loader(release)


def java_class(name: str, weka: str = BUNDLED) -> Any:
    """A class of the named WEKA, of our helper, or of Java itself."""
    start()
    with _starting:
        return jpype.JClass(name, loader=_initialised_loader(find_release(weka)))


def in_java(work: Callable[[], R]) -> R:
    """Make a long Java call. Python handles Ctrl-C only on its main thread, and between calls."""
    if threading.current_thread() is not threading.main_thread():
        return work()

    def attached() -> R:
        try:
            return work()
        finally:
            if jpype.isJVMStarted():  # Java would otherwise keep a record of each such thread
                jpype.JClass("java.lang.Thread").detach()

    return interruptibly(attached)


def heap_bytes() -> int:
    """The most heap that the JVM may use."""
    return int(java_class("java.lang.Runtime").getRuntime().maxMemory())


@contextmanager
def java_errors(doing: str) -> Iterator[None]:
    """Turn what Java throws into an error that carries WEKA's message."""
    start()  # a forked child must be stopped before it touches any Java object
    try:
        yield
    except jpype.JException as error:
        kind = str(error.getClass().getSimpleName())
        if kind == "OutOfMemoryError":
            raise JavaError(f"Java ran out of heap while {doing}. {HEAP_ADVICE}") from None
        message = str(error.getMessage() or kind)
        if isinstance(error, jpype.JClass("java.lang.LinkageError")) and error.getCause():
            message += f" ({error.getCause()})"  # why a class could not be initialised
        message = " ".join(message.split())
        raise LearnerError(f"WEKA failed while {doing}: {message}") from None
