package io.github.executorguard.internal.boot.durable.declaration;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Finds where a class calls its own durable method on {@code this}. Such a call passes the proxy
 * by: it would run at once, unstored, even in a transaction that then rolls back.
 *
 * <p>A caller is reported only if it has no other object of the class at hand, as a parameter, a
 * field, a result or a cast. So a call through an injected reference to the bean is never reported.
 */
public final class SelfCalls extends ClassVisitor {
  private final List<String> callers = new ArrayList<>();
  private final List<String> family = new ArrayList<>();
  private final String name;
  private final String descriptor;

  private SelfCalls(DurableMethod method) {
    super(SpringAsmInfo.ASM_VERSION);
    this.name = method.method().getName();
    this.descriptor = Type.getMethodDescriptor(method.method());
  }

  /** Returns the names of the methods, in the bean's class and its parents, that make the call. */
  public static List<String> to(DurableMethod method) {
    SelfCalls finder = new SelfCalls(method);
    List<Class<?>> classes =
        Stream.<Class<?>>iterate(
                method.beanType(), c -> c != null && c != Object.class, Class::getSuperclass)
            .toList();
    classes.forEach(type -> finder.family.add(Type.getInternalName(type)));
    for (Class<?> type : classes) {
      try (InputStream in = type.getResourceAsStream("/" + Type.getInternalName(type) + ".class")) {
        if (in != null) { // a generated class has no file
          new ClassReader(in).accept(finder, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return finder.callers;
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access, String caller, String signature, String generics, String[] exceptions) {
    return (access & (Opcodes.ACC_BRIDGE | Opcodes.ACC_STATIC)) != 0
        ? null
        : new Body(caller, signature);
  }

  private final class Body extends MethodVisitor {
    private final String caller;
    private boolean calls;
    private boolean hasAnother;

    Body(String caller, String signature) {
      super(SpringAsmInfo.ASM_VERSION);
      this.caller = caller;
      obtains(signature);
    }

    private void obtains(String types) {
      hasAnother |= family.stream().anyMatch(type -> types.contains("L" + type + ";"));
    }

    private void invokes(String owner, String method, String signature) {
      calls |= family.contains(owner) && method.equals(name) && signature.equals(descriptor);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String field, String type) {
      obtains(type);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      obtains("L" + type + ";");
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String method, String signature, boolean onInterface) {
      obtains(Type.getReturnType(signature).getDescriptor());
      if (opcode == Opcodes.INVOKEVIRTUAL) {
        invokes(owner, method, signature);
      }
    }

    /** A method reference counts if it is bound to a receiver. */
    @Override
    public void visitInvokeDynamicInsn(
        String method, String captures, Handle bootstrap, Object... arguments) {
      for (Object argument : arguments) {
        if (argument instanceof Handle target && !captures.startsWith("()")) {
          invokes(target.getOwner(), target.getName(), target.getDesc());
        }
      }
    }

    @Override
    public void visitEnd() {
      if (calls && !hasAnother) {
        callers.add(caller);
      }
    }
  }
}
