package wekacompact;

import java.io.PrintStream;

/** Standard error without the warning that OrdinalClassClassifier prints for hundreds of rows. */
public final class QuietErrors extends PrintStream {
  private QuietErrors() {
    super(System.err, true);
  }

  public static void install() {
    System.setErr(new QuietErrors());
  }

  @Override
  public void println(String line) {
    if (line == null || !line.startsWith("Warning: estimated probability")) {
      super.println(line);
    }
  }
}
