"""Where 0.1.0 kept the measures. A scorer that was pickled then still looks for them here."""

import sys

from weka_compact.measures import quality

sys.modules[f"{__name__}.measures"] = quality
