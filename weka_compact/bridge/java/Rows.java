package wekacompact;

import java.lang.reflect.Constructor;
import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.core.Attribute;
import weka.core.FastVector;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SparseInstance;
import weka.core.Utils;

/** Moves whole matrices in and out of WEKA, so that Python makes no call per row. */
@SuppressWarnings({"deprecation", "rawtypes", "unchecked"}) // FastVector serves 3.6 and 3.9 alike
public final class Rows {
  private Rows() {}

  /** Numeric attributes and then a nominal class. Without names, attributes are numbered. */
  public static Instances header(int width, String[] names, String className, String[] classes) {
    FastVector attributes = new FastVector(width + 1);
    for (int i = 0; i < width; i++) {
      attributes.addElement(new Attribute(names == null ? "x" + i : names[i]));
    }
    FastVector values = new FastVector(classes.length);
    for (String value : classes) {
      values.addElement(value);
    }
    attributes.addElement(new Attribute(className, values));
    Instances header = new Instances("weka_compact", attributes, 0);
    header.setClassIndex(width);
    return header;
  }

  /** Rows from a row-major matrix. A label of NaN is missing. */
  public static Instances dense(Instances header, double[] matrix, double[] labels)
      throws Exception {
    Class<?> type =
        Instance.class.isInterface() ? Class.forName("weka.core.DenseInstance") : Instance.class;
    Constructor<?> create = type.getConstructor(double.class, double[].class);
    int width = header.classIndex();
    Instances data = new Instances(header, labels.length);
    for (int i = 0; i < labels.length; i++) {
      double[] row = new double[width + 1];
      System.arraycopy(matrix, i * width, row, 0, width);
      row[width] = labels[i];
      data.add((Instance) create.newInstance(1.0, row));
    }
    return data;
  }

  /** Rows from a compressed sparse row matrix whose columns ascend within each row. */
  public static Instances sparse(
      Instances header, int[] starts, int[] columns, double[] values, double[] labels) {
    int width = header.classIndex();
    Instances data = new Instances(header, labels.length);
    for (int i = 0; i < labels.length; i++) {
      int size = starts[i + 1] - starts[i];
      int[] at = Arrays.copyOfRange(columns, starts[i], starts[i + 1] + 1);
      double[] row = Arrays.copyOfRange(values, starts[i], starts[i + 1] + 1);
      at[size] = width;
      row[size] = labels[i];
      data.add(new SparseInstance(1.0, row, at, width + 1));
    }
    return data;
  }

  /** The class probabilities of every row, row-major. */
  public static double[] distributions(Classifier classifier, Instances data) throws Exception {
    int classes = data.numClasses();
    double[] all = new double[data.numInstances() * classes];
    for (int i = 0; i < data.numInstances(); i++) {
      double[] row = classifier.distributionForInstance(data.instance(i));
      System.arraycopy(row, 0, all, i * classes, classes);
    }
    return all;
  }

  /** An untrained classifier from a WEKA command line, all of whose options it must know. */
  public static Classifier classifier(String command) throws Exception {
    String[] options = Utils.splitOptions(command);
    String name = options[0];
    options[0] = "";
    Classifier classifier = (Classifier) Utils.forName(Classifier.class, name, options);
    Utils.checkForRemainingOptions(options);
    return classifier;
  }
}
