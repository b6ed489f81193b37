package io.firn.core.quality;

import io.firn.core.project.TableDefinition;

/** Finds what is wrong with a rule for a table. That takes SQL, which lies outside this module. */
public interface CheckCompiler {
  /** Throws {@link BadText} if the rule cannot be checked on the table. */
  void verify(Check check, TableDefinition table);
}
