"""The options that the JVM starts with, and its start, which fails as an error."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import jpype

from weka_compact.bridge.home import own_home, users_home
from weka_compact.bridge.rehearsal import FALLBACK_LOCALE, OPTION_VARIABLES, complaint, utf8_locale
from weka_compact.bridge.runtime import SMALLEST_HEAP, Java, find_java, heap_option, requested_heap
from weka_compact.errors import JavaError
from weka_compact.parallel import memory

_NETLIB = "com.github.fommil.netlib"
_HEADROOM = 384 << 20  # for the stacks and allocators of threads that start later
_COLLECTOR = re.compile(r"-XX:\+Use(Serial|Parallel|G1|Z|Shenandoah|Epsilon|ConcMarkSweep)GC\b")


def pinned_options() -> list[str]:
    """JVM options that keep WEKA's behaviour the same on every machine."""
    return [
        f"-DWEKA_HOME={users_home() or own_home()}",
        "-Dweka.packageManager.offline=true",
        *(f"-D{_NETLIB}.{name}={_NETLIB}.F2j{name}" for name in ("ARPACK", "BLAS", "LAPACK")),
        "-Dfile.encoding=UTF-8",
        "-Duser.language=en",
        "-Duser.country=US",
        "-Djava.awt.headless=true",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
    ]


def launch(class_path: Sequence[Path], brief: bool) -> None:
    """Start the JVM. Whatever is unusual about this process is first tried in another."""
    java, room = find_java(), address_space_left()
    theirs = {name: os.environ[name] for name in OPTION_VARIABLES if os.environ.get(name)}
    options = [
        *pinned_options(),
        "-Xrs",  # leaves Ctrl-C to Python
        *([] if _COLLECTOR.search(" ".join(theirs.values())) else ["-XX:+UseSerialGC"]),
        "-Xms32m",
        *_memory_options(room),
        *_stack_options(),
        *(["-XX:TieredStopAtLevel=1"] if brief else []),
        *(["--enable-native-access=ALL-UNNAMED"] if java.major >= 22 else []),
    ]
    locale = utf8_locale([java.home, jpype.__file__, *class_path, *options])
    with _variables(locale):
        unusual = theirs or FALLBACK_LOCALE in locale.values() or room is not None
        if unusual and (said := complaint(java.executable, options, os.environ, room)):
            raise _failure(java, said, _advice(theirs, room))
        try:
            jpype.startJVM(
                *options,
                jvmpath=str(java.library),
                classpath=[str(jar) for jar in class_path],
                convertStrings=True,  # as python-weka-wrapper3 expects
                interrupt=False,
            )
            jpype.JClass("wekacompact.QuietErrors").install()
        except (OSError, RuntimeError, ValueError, TypeError, jpype.JException) as error:
            advice = "A JVM that was stopped cannot start again in the same process."
            raise _failure(java, str(error), f"{_advice(theirs, room)} {advice}") from None


def _failure(java: Java, cause: str, advice: str) -> JavaError:
    return JavaError(f"The Java in {java.home} did not start: {cause.rstrip('.')}. {advice}")


def _advice(theirs: Mapping[str, str], room: int | None) -> str:
    advice = [f"{name} is {value!r}: change or unset it." for name, value in theirs.items()]
    if room is not None:
        advice.append(f"`ulimit -v` leaves it {room >> 20}m: raise that, or lower --heap.")
    return " ".join(advice) or "Point JAVA_HOME at another, in a folder with an ASCII name."


def _memory_options(room: int | None) -> list[str]:
    """Java reserves all of its addresses at once, so under a limit it must ask for fewer."""
    if room is None:
        return [heap_option()]
    heap = requested_heap() or max(min(room // 3, (memory() or room) // 2), SMALLEST_HEAP)
    smaller = "-XX:CompressedClassSpaceSize=64m", "-XX:ReservedCodeCacheSize=64m"
    return [f"-Xmx{heap >> 20}m", *smaller]


def _stack_options() -> list[str]:
    """Java cuts the main thread's stack down to its own size. From 3.14, Python recurses as far as
    `ulimit -s` allows, so deeply nested JSON would crash it."""
    if sys.platform != "linux" or sys.version_info[:2] < (3, 14):
        return []
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_STACK)
    return [] if limit == resource.RLIM_INFINITY else [f"-Xss{min(limit, 1 << 30) >> 10}k"]


def address_space_left() -> int | None:
    """The bytes that `ulimit -v` leaves for Java, as batch systems set it."""
    if sys.platform != "linux":
        return None
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    if limit == resource.RLIM_INFINITY:
        return None
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    return max(limit - pages * resource.getpagesize() - _HEADROOM, 0)


@contextmanager
def _variables(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
