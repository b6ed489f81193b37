package io.firn.core.project;

import io.firn.core.Choice;

/** The kinds of definition, in the order that they are applied. */
public enum Kind implements Choice {
  STORE,
  TABLE,
  JOB,
  RULE
}
