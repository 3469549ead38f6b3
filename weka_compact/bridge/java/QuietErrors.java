package wekacompact;

import java.io.PrintStream;

/** Standard error without the warning that OrdinalClassClassifier prints for hundreds of rows. */
public final class QuietErrors extends PrintStream {
  private QuietErrors() {
    super(System.err, true);
  }

  /** What learners print goes there too, since standard output may be a table of predictions. */
  public static void install() {
    System.setErr(new QuietErrors());
    System.setOut(System.err);
  }

  @Override
  public void println(String line) {
    if (line == null || !line.startsWith("Warning: estimated probability")) {
      super.println(line);
    }
  }
}
