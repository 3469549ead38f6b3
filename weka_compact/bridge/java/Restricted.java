package wekacompact;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.lang.reflect.Field;
import java.util.List;
import weka.classifiers.functions.supportVector.PolyKernel;
import weka.classifiers.meta.Vote;

/** Java serialisation that reads only the classes that a filter allows. */
public final class Restricted {
  private static final String INPUT_MAPPED = "weka.classifiers.misc.InputMappedClassifier";
  private static final String NOTE = "<WEKA package ";

  private Restricted() {}

  /** Bytes that stock WEKA reads too. */
  public static byte[] write(Object[] objects) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new Writer(bytes)) {
      for (Object object : objects) {
        out.writeObject(object);
      }
    }
    return bytes.toByteArray();
  }

  /** A class that the patterns leave undecided is read only if an installed package has it. */
  public static Object read(byte[] bytes, String patterns) throws Exception {
    try (Reader in = new Reader(bytes, patterns)) {
      try {
        return in.readObject();
      } catch (InvalidClassException error) {
        throw in.refused == null ? error : new InvalidClassException("REJECTED " + in.refused);
      }
    }
  }

  private static final class Writer extends ObjectOutputStream {
    Writer(ByteArrayOutputStream bytes) throws IOException {
      super(bytes);
      enableReplaceObject(true);
    }

    /** Stock WEKA skips this note. It says where to find the class, or what to install. */
    @Override
    protected void annotateClass(Class<?> type) throws IOException {
      String name = Packages.owner(type);
      if (name != null) {
        writeUTF(NOTE + name + ">");
      }
    }

    /** A trained linear SMO has its weights, and never asks its kernel again. */
    @Override
    protected Object replaceObject(Object object) {
      return object instanceof PresenceKernel ? new PolyKernel() : object;
    }
  }

  private static final class Reader extends ObjectInputStream {
    private final ObjectInputFilter listed;
    private String refused;

    Reader(byte[] bytes, String patterns) throws IOException {
      super(new ByteArrayInputStream(bytes));
      listed = ObjectInputFilter.Config.createFilter(patterns);
      setObjectInputFilter(this::check);
      enableResolveObject(true);
    }

    private ObjectInputFilter.Status check(ObjectInputFilter.FilterInfo info) {
      ObjectInputFilter.Status status = listed.checkInput(info);
      Class<?> type = info.serialClass();
      while (type != null && type.isArray()) {
        type = type.getComponentType();
      }
      if (type == null || type.isPrimitive()) {
        return status;
      }
      boolean allowed =
          Packages.owner(type) == null
              ? status == ObjectInputFilter.Status.ALLOWED
              : status != ObjectInputFilter.Status.REJECTED && Packages.harmless(type);
      if (!allowed && refused == null) {
        refused = type.getName();
      }
      return allowed ? ObjectInputFilter.Status.ALLOWED : ObjectInputFilter.Status.REJECTED;
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass description)
        throws IOException, ClassNotFoundException {
      try {
        return super.resolveClass(description);
      } catch (ClassNotFoundException absent) {
        String note = available() > 0 ? readUTF() : "";
        if (!note.startsWith(NOTE) || !note.endsWith(">")) {
          throw absent;
        }
        String owner = note.substring(NOTE.length(), note.length() - 1);
        try {
          return Packages.findIn(owner, description.getName());
        } catch (ClassNotFoundException | LinkageError stillAbsent) {
          throw absent;
        }
      }
    }

    /** Two learners load another model only if they hold the name of its file. */
    @Override
    protected Object resolveObject(Object object) throws IOException {
      try {
        if (object instanceof Vote) { // it holds the models that it loaded when it was trained
          Field files = Vote.class.getDeclaredField("m_classifiersToLoad");
          files.setAccessible(true);
          ((List<?>) files.get(object)).clear();
        }
        for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
          if (type.getName().equals(INPUT_MAPPED)
              && !"".equals(type.getMethod("getModelPath").invoke(object))) {
            throw new InvalidClassException("REJECTED " + INPUT_MAPPED + " -L");
          }
        }
      } catch (ReflectiveOperationException error) {
        throw new IOException(error);
      }
      return object;
    }
  }
}
