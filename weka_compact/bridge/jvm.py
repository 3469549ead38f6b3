"""The process's one JVM, started when it is first needed, and the WEKAs loaded into it."""

import functools
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jpype

from weka_compact.bridge.helper import helper_jar
from weka_compact.bridge.releases import BUNDLED, Release, find_release
from weka_compact.bridge.runtime import HEAP_ADVICE, find_java, heap_option
from weka_compact.errors import JavaError, LearnerError

_starting = threading.RLock()
_forked = False


def _after_fork() -> None:
    global _forked
    _forked = jpype.isJVMStarted()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def weka_home() -> Path:
    """A home of WEKA's own, so that it neither writes to the user's nor loads its packages."""
    import platformdirs

    cache = os.environ.get("WEKA_COMPACT_CACHE") or platformdirs.user_cache_dir("weka-compact")
    return Path(cache) / "wekafiles"


def pinned_options() -> list[str]:
    """JVM options that keep WEKA's behaviour the same on every machine."""
    home = weka_home()
    home.mkdir(parents=True, exist_ok=True)
    return [
        f"-DWEKA_HOME={os.environ.get('WEKA_HOME', home)}",
        "-Dweka.packageManager.offline=true",
        "-Dcom.github.fommil.netlib.ARPACK=com.github.fommil.netlib.F2jARPACK",
        "-Dfile.encoding=UTF-8",
        "-Duser.language=en",
        "-Duser.country=US",
        "-Djava.awt.headless=true",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
    ]


def start(brief: bool = False) -> None:
    """Start the JVM, unless this process has one already.

    A `brief` one goes without the optimising compiler, which a second of work does not repay.
    """
    if _forked:
        raise JavaError(
            "This process was forked from one that runs Java, and a JVM does not survive a fork. "
            'Use multiprocessing.get_context("spawn"), threads, or joblib\'s default backend.'
        )
    with _starting:
        if not jpype.isJVMStarted():
            _launch(brief)


def _launch(brief: bool) -> None:
    java = find_java()
    options = [
        *pinned_options(),
        "-Xrs",  # leaves Ctrl-C to Python
        "-XX:+UseSerialGC",
        "-Xms32m",
        heap_option(),
        *(["-XX:TieredStopAtLevel=1"] if brief else []),
        *(["--enable-native-access=ALL-UNNAMED"] if java.major >= 22 else []),
    ]
    try:
        jpype.startJVM(
            *options,
            jvmpath=str(java.library),
            classpath=[str(jar) for jar in _class_path(find_release())],
            convertStrings=True,  # as python-weka-wrapper3 expects
            interrupt=False,
        )
    except (OSError, RuntimeError) as error:
        raise JavaError(
            f"The Java in {java.home} did not start: {error}. Point JAVA_HOME at another. A JVM "
            "that was stopped cannot start again in the same process."
        ) from error
    jpype.JClass("wekacompact.QuietErrors").install()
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
    return jpype.JClass("java.net.URLClassLoader")(urls, parent)


def java_class(name: str, weka: str = BUNDLED) -> Any:
    """A class of the named WEKA, of our helper, or of Java itself."""
    start()
    with _starting:
        return jpype.JClass(name, loader=_loader(find_release(weka)))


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
        message = " ".join(str(error.getMessage() or kind).split())
        raise LearnerError(f"WEKA failed while {doing}: {message}") from None
