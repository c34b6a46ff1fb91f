package io.github.executorguard.internal.boot.guarded;

import io.github.executorguard.internal.boot.guarded.GuardedCall.CallTarget;
import java.io.IOException;
import java.io.OutputStream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** Has the pool write a streaming body too, as a second task. Loaded only with Spring MVC. */
final class StreamingBodies {
  private StreamingBodies() {}

  static @Nullable Object guard(
      @Nullable Object result, CallTarget target, MethodInvocation invocation) {
    if (result instanceof StreamingResponseBody body) {
      // Whichever method made the body, its writer owns the response and is waited for.
      CallTarget writer =
          new CallTarget(target.pool(), target.task(), target.key(), true, ReturnKind.VALUE, false);
      return (StreamingResponseBody) out -> write(body, out, new GuardedCall(writer, invocation));
    } else if (result instanceof ResponseEntity<?> entity
        && entity.getBody() instanceof StreamingResponseBody body) {
      return ResponseEntity.status(entity.getStatusCode())
          .headers(entity.getHeaders())
          .body(guard(body, target, invocation));
    }
    return result;
  }

  private static void write(StreamingResponseBody body, OutputStream out, GuardedCall call)
      throws IOException {
    try {
      call.call(() -> {
        body.writeTo(out);
        return null;
      });
    } catch (IOException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException(e);
    }
  }
}
