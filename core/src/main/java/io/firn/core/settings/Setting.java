package io.firn.core.settings;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a record component that users set. YAML, JSON, flags and the JSON Schema all come from it.
 * A component is required unless it has a default, is nullable, or is a list or a map.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Setting {
  /** One sentence of help. */
  String value();

  /** The default, as a user would write it. */
  String otherwise() default "";
}
