package io.firn.jobs;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A part that most commands do without, made when it is first needed. */
final class Lazy<T> implements Supplier<T> {
  private final Supplier<T> maker;
  private volatile @Nullable T made;

  Lazy(Supplier<T> maker) {
    this.maker = maker;
  }

  @Override
  public synchronized T get() {
    T part = ifMade().orElseGet(maker);
    made = part;
    return part;
  }

  Optional<T> ifMade() {
    return Optional.ofNullable(made);
  }
}
