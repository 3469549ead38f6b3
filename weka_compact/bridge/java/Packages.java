package wekacompact;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The classes of installed WEKA packages. By reflection, since WEKA 3.6 has no packages. */
public final class Packages {
  private static final String LOADER = "weka.core.WekaPackageLibIsolatingClassLoader";
  private static final String MANAGER = "weka.core.WekaPackageClassLoaderManager";
  private static final Map<Class<?>, Boolean> HARMLESS = new ConcurrentHashMap<>();

  private Packages() {}

  /** The package that a class came from, or null. */
  public static String owner(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    if (loader == null || !loader.getClass().getName().equals(LOADER)) {
      return null;
    }
    try {
      return (String) loader.getClass().getMethod("getPackageName").invoke(loader);
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  /** A class of WEKA or of a loaded package. None of its code is run. */
  public static Class<?> find(String name) throws ClassNotFoundException {
    try {
      return (Class<?>)
          Class.forName(MANAGER)
              .getMethod("forName", String.class, boolean.class)
              .invoke(null, name, false);
    } catch (ReflectiveOperationException absent) {
      return Class.forName(name, false, Packages.class.getClassLoader());
    }
  }

  /** A class as one package sees it. The classes of its libraries are visible to it alone. */
  static Class<?> findIn(String owner, String name) throws ClassNotFoundException {
    Object loader;
    try {
      Class<?> manager = Class.forName(MANAGER);
      Object all = manager.getMethod("getWekaPackageClassLoaderManager").invoke(null);
      loader = manager.getMethod("getPackageClassLoader", String.class).invoke(all, owner);
    } catch (ReflectiveOperationException error) {
      throw new ClassNotFoundException(name, error);
    }
    return loader == null ? find(name) : Class.forName(name, false, (ClassLoader) loader);
  }

  /**
   * WEKA's own class that this one is or extends, which says whether it may be run. Null if a
   * package's class on the way there is not harmless, and the name itself if there is no such class.
   */
  public static String stockAncestor(String name) {
    Class<?> type;
    try {
      type = find(name);
    } catch (ClassNotFoundException | LinkageError absent) {
      return name;
    }
    for (; type != null && owner(type) != null; type = type.getSuperclass()) {
      if (!harmless(type)) {
        return null;
      }
    }
    return type == null ? null : type.getName();
  }

  /** Whether a package's class loads no objects, code or file, by the names in its bytecode. */
  static boolean harmless(Class<?> type) {
    return HARMLESS.computeIfAbsent(type, Packages::inspect);
  }

  private static boolean inspect(Class<?> type) {
    String code;
    String file = type.getName().replace('.', '/') + ".class";
    try (InputStream in = type.getClassLoader().getResourceAsStream(file)) {
      if (in == null) {
        return false;
      }
      code = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    } catch (IOException unreadable) {
      return false;
    }
    // Any class with a readObject method names ObjectInputStream. Few construct one.
    boolean loadsObjects =
        names(code, "weka/core/SerializationHelper")
            || names(code, "java/io/ObjectInputStream") && names(code, "(Ljava/io/InputStream;)V");
    boolean runsCode = names(code, "defineClass", "java/lang/ProcessBuilder", "javax/script/");
    // Many learners read a file in `main` alone, and so have no field for one.
    boolean loadsFile =
        Arrays.stream(type.getDeclaredFields()).anyMatch(field -> field.getType() == File.class)
            && names(code, "/FileInputStream", "/FileReader", "java/nio/file/Files");
    // A library's class that calls methods by name would call those that a model file names.
    boolean reflects = !type.getName().startsWith("weka.") && names(code, "lang/reflect/Method");
    return !(loadsObjects || runsCode || loadsFile || reflects);
  }

  private static boolean names(String code, String... names) {
    return Arrays.stream(names).anyMatch(code::contains);
  }
}
