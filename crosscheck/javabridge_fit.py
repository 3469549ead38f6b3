"""One fit through python-javabridge. It runs in .venv-javabridge, and imports nothing of ours."""

import json
import sys
from pathlib import Path
from typing import Any

import javabridge  # type: ignore[import-not-found]
from javabridge import call, make_instance, static_call

STRING = "Ljava/lang/String;"
INSTANCE = "Lweka/core/Instance;"


def read_arff(path: str) -> Any:
    reader = make_instance("java/io/FileReader", f"({STRING})V", path)
    data = make_instance("weka/core/Instances", "(Ljava/io/Reader;)V", reader)
    call(data, "setClassIndex", "(I)V", call(data, "numAttributes", "()I") - 1)
    return data


def create(command: str) -> Any:
    name, _, text = command.partition(" ")
    options = static_call("weka/core/Utils", "splitOptions", f"({STRING})[{STRING}", text)
    signature = f"(Ljava/lang/Class;{STRING}[{STRING})Ljava/lang/Object;"
    kind = javabridge.class_for_name("weka.classifiers.Classifier")
    return static_call("weka/core/Utils", "forName", signature, kind, name, options)


def predictions(command: str, training: Any, test: Any) -> list[tuple[int, list[float]]]:
    classifier, rows = create(command), []
    call(classifier, "buildClassifier", "(Lweka/core/Instances;)V", training)
    for i in range(call(test, "numInstances", "()I")):
        row = call(test, "instance", f"(I){INSTANCE}", i)
        call(row, "setClassMissing", "()V")
        label = call(classifier, "classifyInstance", f"({INSTANCE})D", row)
        shares = call(classifier, "distributionForInstance", f"({INSTANCE})[D", row)
        rows.append((int(label), javabridge.get_env().get_double_array_elements(shares).tolist()))
    return rows


if __name__ == "__main__":
    request = json.loads(sys.argv[1])
    javabridge.start_vm(request["options"], [*javabridge.JARS, *request["jars"]], run_headless=True)
    try:
        files = read_arff(request["training"]), read_arff(request["test"])
        Path(request["answer"]).write_text(json.dumps(predictions(request["command"], *files)))
    finally:
        javabridge.kill_vm()  # or the process never exits
