-- A sum of a stream's old batches stands for those from its own id to this one that have no row.
ALTER TABLE loads ADD COLUMN last_batch BIGINT;
UPDATE loads SET last_batch = id WHERE source LIKE 'stream:%/earlier';
