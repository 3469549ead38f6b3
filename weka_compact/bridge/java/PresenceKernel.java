package wekacompact;

import java.util.ArrayDeque;
import weka.classifiers.functions.supportVector.PolyKernel;
import weka.core.Instance;
import weka.core.Instances;

/**
 * WEKA's linear kernel, faster on rows of zeros and ones and exactly equal to it.
 *
 * <p>There a dot product counts shared words, so an inverted index gives a whole row of the Gram
 * matrix at once, in two bytes a cell. Any other data is left to PolyKernel.
 */
public final class PresenceKernel extends PolyKernel {
  private static final long serialVersionUID = 1L;
  private static final int NONE = -2; // WEKA passes -1 for a row that is not in the training data

  private final long cacheBytes;
  private transient int[][] holders;
  private transient char[][] gram;
  private transient ArrayDeque<Integer> cached;
  private transient char[] newerRow;
  private transient char[] olderRow;
  private int newer = NONE;
  private int older = NONE;

  /** Keeps at most about this many bytes of Gram rows, and recomputes the others. */
  public PresenceKernel(long cacheBytes) {
    this.cacheBytes = cacheBytes;
    setCacheSize(-1);
  }

  @Override
  public void buildKernel(Instances data) throws Exception {
    super.buildKernel(data);
    gram = null;
    newer = older = NONE;
    int[] sizes = new int[data.numAttributes()];
    for (int i = 0; i < data.numInstances(); i++) {
      Instance row = data.instance(i);
      if (row.numValues() > Character.MAX_VALUE) {
        return;
      }
      for (int k = 0; k < row.numValues(); k++) {
        if (holds(row, k)) {
          if (row.valueSparse(k) != 1) {
            return;
          }
          sizes[row.index(k)]++;
        }
      }
    }
    holders = new int[sizes.length][];
    for (int word = 0; word < sizes.length; word++) {
      holders[word] = new int[sizes[word]];
    }
    for (int i = data.numInstances() - 1; i >= 0; i--) {
      Instance row = data.instance(i);
      for (int k = 0; k < row.numValues(); k++) {
        if (holds(row, k)) {
          holders[row.index(k)][--sizes[row.index(k)]] = i;
        }
      }
    }
    gram = new char[data.numInstances()][];
    cached = new ArrayDeque<>();
    newerRow = new char[gram.length];
    olderRow = new char[gram.length];
  }

  @Override
  public double eval(int first, int second, Instance instance) throws Exception {
    if (first == newer) {
      return newerRow[second];
    }
    if (first == older) {
      return olderRow[second];
    }
    if (gram == null || first < 0) {
      return super.eval(first, second, instance);
    }
    return bringNear(first)[second];
  }

  /**
   * Each step of SMO reads two rows in a scattered order. Copying them first streams them into the
   * processor's cache, where scattered reads are cheap.
   */
  private char[] bringNear(int document) {
    char[] spare = olderRow;
    older = newer;
    olderRow = newerRow;
    newer = document;
    newerRow = spare;
    char[] row = gram[document] == null ? fill(document) : gram[document];
    System.arraycopy(row, 0, spare, 0, row.length);
    return spare;
  }

  @Override
  public void clean() {
    super.clean();
    holders = null;
    gram = null;
    cached = null;
    newer = older = NONE;
  }

  private boolean holds(Instance row, int k) {
    return row.index(k) != m_data.classIndex() && row.valueSparse(k) != 0;
  }

  private char[] fill(int document) {
    if (cached.size() > 2 && 2L * gram.length * cached.size() > cacheBytes) {
      gram[cached.remove()] = null;
    }
    char[] shared = new char[gram.length];
    Instance row = m_data.instance(document);
    for (int k = 0; k < row.numValues(); k++) {
      if (holds(row, k)) {
        for (int other : holders[row.index(k)]) {
          shared[other]++;
        }
      }
    }
    cached.add(document);
    return gram[document] = shared;
  }
}
