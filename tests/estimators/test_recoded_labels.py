import pytest
from sklearn.model_selection import cross_val_predict

from weka_compact import CompactClassifier
from weka_compact.errors import InputError


def test_labels_that_scikit_learn_recodes_get_a_hint_that_works(reviews):
    texts = [row["text"] for row in reviews]
    ranks = [min(int(row["stars"]), 4) - 1 for row in reviews]
    names = [("awful", "poor", "good", "great")[rank] for rank in ranks]
    options = {"cv": 2, "method": "predict_proba"}
    with pytest.raises(InputError, match=r"'good'.*recoded.*numbers from 0"):
        cross_val_predict(CompactClassifier(positive="good"), texts, names, **options)
    found = cross_val_predict(CompactClassifier(positive=[2, 3]), texts, ranks, **options)
    assert found.shape == (len(texts), 4)
