"""Our Java objects as python-weka-wrapper3's own Python classes."""

from typing import Any

from weka_compact.bridge.jvm import share_with_wrapper, start


def wrap_instances(instances: Any) -> Any:
    start()  # refuses in a forked child
    share_with_wrapper()
    from weka.core.dataset import Instances

    return Instances(instances)


def wrap_classifier(classifier: Any) -> Any:
    start()  # refuses in a forked child
    share_with_wrapper()
    from weka.classifiers import Classifier

    return Classifier(jobject=classifier)
