package example;

/** Something that must hold in the running application. It throws if it does not. */
interface Check {
  void run() throws Exception;

  default void expect(Object actual, Object expected) {
    if (!expected.equals(actual)) {
      throw new AssertionError("Expected " + expected + ", but found " + actual);
    }
  }

  default void expectIn(String actual, String part) {
    if (!actual.contains(part)) {
      throw new AssertionError("Expected " + part + " in " + actual);
    }
  }
}
