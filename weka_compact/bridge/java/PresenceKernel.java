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

  private final long cacheBytes;
  private transient int[][] holders;
  private transient char[][] gram;
  private transient ArrayDeque<Integer> cached;

  /** Keeps at most about this many bytes of Gram rows, and recomputes the others. */
  public PresenceKernel(long cacheBytes) {
    this.cacheBytes = cacheBytes;
    setCacheSize(-1);
  }

  @Override
  public void buildKernel(Instances data) throws Exception {
    super.buildKernel(data);
    gram = null;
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
  }

  @Override
  public double eval(int first, int second, Instance instance) throws Exception {
    if (gram == null || first < 0) {
      return super.eval(first, second, instance);
    }
    char[] row = gram[first];
    return (row == null ? fill(first) : row)[second];
  }

  @Override
  public void clean() {
    super.clean();
    holders = null;
    gram = null;
    cached = null;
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
