-- One row: where the home was made. Iceberg's metadata holds whole paths.
CREATE TABLE home (
  path TEXT NOT NULL
);

CREATE TABLE definitions (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  owner TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (kind, name)
);

-- One row: this home's name as a writer of tables, and the last load number that it gave out.
CREATE TABLE writer (
  id TEXT NOT NULL,
  last_load BIGINT NOT NULL
);

-- Batches that were stored before their commit, and whose fate is not yet recorded.
CREATE TABLE batches (
  token TEXT PRIMARY KEY,
  table_id TEXT NOT NULL,
  table_name TEXT NOT NULL,
  number BIGINT NOT NULL,
  content TEXT NOT NULL
);

-- Changes that tables of rejects are owed.
CREATE TABLE debts (
  id TEXT PRIMARY KEY,
  number BIGINT NOT NULL,
  content TEXT NOT NULL
);

CREATE TABLE loads (
  id BIGINT PRIMARY KEY,
  table_name TEXT NOT NULL,
  table_id TEXT,
  source TEXT NOT NULL,
  hash TEXT NOT NULL,
  bytes BIGINT NOT NULL,
  at_millis BIGINT NOT NULL,
  rule TEXT,
  overwrites BOOLEAN NOT NULL,
  provisional BOOLEAN NOT NULL,
  inode BIGINT NOT NULL,
  outcome TEXT NOT NULL,
  rows_read BIGINT NOT NULL,
  rows_loaded BIGINT NOT NULL,
  rows_rejected BIGINT NOT NULL,
  rows_padded BIGINT NOT NULL,
  trace_field INTEGER NOT NULL,
  replaces BIGINT,
  snapshot BIGINT,
  -- The snapshot that last changed its outcome.
  changed_by BIGINT,
  problem TEXT,
  -- A held or failed file that nothing has since taken the place of.
  unresolved BOOLEAN NOT NULL,
  reading TEXT
);
CREATE INDEX loads_by_source ON loads (source, table_name);
CREATE INDEX loads_by_hash ON loads (hash);
CREATE INDEX loads_by_inode ON loads (inode) WHERE provisional;
CREATE INDEX loads_unresolved ON loads (unresolved) WHERE unresolved;

-- The version of each file that a rule has dealt with, or that was there before the rule.
CREATE TABLE arrivals (
  rule TEXT NOT NULL,
  source TEXT NOT NULL,
  stamp TEXT NOT NULL,
  predates_rule BOOLEAN NOT NULL,
  PRIMARY KEY (rule, source)
);
