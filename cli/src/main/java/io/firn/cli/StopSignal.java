package io.firn.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * Turns SIGTERM and Ctrl-C into a request to stop. A shutdown hook would not do, because Iceberg
 * cannot commit once the JVM has begun to shut down.
 */
final class StopSignal {
  private final CountDownLatch asked = new CountDownLatch(1);

  StopSignal() {
    // By reflection, as javac has a warning for sun.misc that nothing turns off.
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle ask =
          MethodHandles.lookup().bind(asked, "countDown", MethodType.methodType(void.class));
      Object onSignal =
          MethodHandleProxies.asInterfaceInstance(
              handler, MethodHandles.dropArguments(ask, 0, signal));
      for (String name : List.of("TERM", "INT")) {
        signal
            .getMethod("handle", signal, handler)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), onSignal);
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JVM cannot handle signals", e);
    }
  }

  void await() {
    Uninterruptibles.awaitUninterruptibly(asked);
  }
}
