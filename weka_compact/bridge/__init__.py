"""The only place that knows Java: the JVM, Instances, learners and ARFF."""
