#pragma once

#include <array>

namespace kilnsight::station {

/// A journal's `user_version` is the number of these steps that it has taken. Add steps; never edit one.
inline constexpr std::array kSchemaSteps = {R"sql(
CREATE TABLE state (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
INSERT INTO state VALUES ('image_bytes', 0);

-- What history is searched by. The records themselves stand apart, so that a search reads little.
CREATE TABLE results (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time INTEGER NOT NULL,
  kind TEXT NOT NULL,  -- inspection, review or undo
  part TEXT NOT NULL,
  product TEXT NOT NULL,
  lot TEXT NOT NULL,
  model TEXT NOT NULL,
  attempt INTEGER NOT NULL,
  route TEXT NOT NULL,
  reason TEXT NOT NULL,
  class TEXT,
  shadow INTEGER NOT NULL,
  status TEXT,         -- while its images are kept: open, labelled, audit or kept
  inspection INTEGER   -- the result that a review or undo is about
);
CREATE INDEX results_by_part ON results (part);
CREATE INDEX results_by_status ON results (status) WHERE status IS NOT NULL;
CREATE INDEX results_droppable ON results (id) WHERE status IN ('audit', 'kept');
CREATE INDEX results_by_inspection ON results (inspection) WHERE inspection IS NOT NULL;
CREATE TABLE records (result INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE, json TEXT NOT NULL);

-- Results whose images are kept.
CREATE TABLE exhibits (result INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE, json TEXT NOT NULL);
CREATE TABLE shots (
  result INTEGER NOT NULL REFERENCES exhibits ON DELETE CASCADE,
  position INTEGER NOT NULL,
  image INTEGER NOT NULL,
  page INTEGER NOT NULL,
  heat BLOB NOT NULL,
  PRIMARY KEY (result, position)
);
CREATE INDEX shots_by_image ON shots (image);

CREATE TABLE open_parts (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time INTEGER NOT NULL,
  part TEXT NOT NULL,
  source TEXT NOT NULL,
  product TEXT NOT NULL,
  lot TEXT NOT NULL,
  shadow INTEGER NOT NULL,
  attempt INTEGER NOT NULL,
  collecting INTEGER NOT NULL
);
CREATE TABLE open_shots (
  part INTEGER NOT NULL REFERENCES open_parts ON DELETE CASCADE,
  position INTEGER NOT NULL,
  image INTEGER NOT NULL,
  page INTEGER NOT NULL,
  name TEXT NOT NULL,
  view TEXT NOT NULL,
  attempt INTEGER NOT NULL,
  repeated INTEGER NOT NULL,
  PRIMARY KEY (part, position)
) WITHOUT ROWID;
CREATE INDEX open_shots_by_image ON open_shots (image);

-- Image files as they came. Each goes with the last shot that shows it.
CREATE TABLE images (id INTEGER PRIMARY KEY AUTOINCREMENT, bytes BLOB NOT NULL);
CREATE VIEW shown AS SELECT image FROM shots UNION ALL SELECT image FROM open_shots;
CREATE TRIGGER shot_dropped AFTER DELETE ON shots BEGIN
  DELETE FROM images WHERE id = old.image AND NOT EXISTS (SELECT 1 FROM shown WHERE image = old.image);
END;
CREATE TRIGGER open_shot_dropped AFTER DELETE ON open_shots BEGIN
  DELETE FROM images WHERE id = old.image AND NOT EXISTS (SELECT 1 FROM shown WHERE image = old.image);
END;
CREATE TRIGGER image_added AFTER INSERT ON images BEGIN
  UPDATE state SET value = value + length(new.bytes) WHERE key = 'image_bytes';
END;
CREATE TRIGGER image_dropped BEFORE DELETE ON images BEGIN
  UPDATE state SET value = value - (SELECT length(bytes) FROM images WHERE id = old.id) WHERE key = 'image_bytes';
END;

-- What has come in already: hot-folder files, idempotency keys and each camera's last frames.
CREATE TABLE files (
  name TEXT PRIMARY KEY, size INTEGER NOT NULL, modified INTEGER NOT NULL, changed INTEGER NOT NULL,
  content INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE requests (
  key TEXT NOT NULL UNIQUE, time INTEGER NOT NULL, content INTEGER NOT NULL, open_part INTEGER, result INTEGER
);
CREATE INDEX requests_waiting ON requests (open_part) WHERE result IS NULL;
CREATE TABLE frames (
  id INTEGER PRIMARY KEY, camera TEXT NOT NULL, time INTEGER NOT NULL, content INTEGER NOT NULL, look INTEGER NOT NULL
);
CREATE INDEX frames_by_camera ON frames (camera);

-- Sums for each minute, from which the charts are drawn.
CREATE TABLE tallies (
  minute INTEGER NOT NULL, product TEXT NOT NULL, route TEXT NOT NULL, class TEXT NOT NULL,
  parts INTEGER NOT NULL, frames INTEGER NOT NULL, brightness REAL NOT NULL,
  judged INTEGER NOT NULL, typicality REAL NOT NULL,
  PRIMARY KEY (minute, product, route, class)
) WITHOUT ROWID;
)sql",
                                            R"sql(
-- A frame is known by the hashes of its strips, so that a part of it can be told again.
ALTER TABLE frames DROP COLUMN look;
ALTER TABLE frames ADD COLUMN width INTEGER NOT NULL DEFAULT 0;
ALTER TABLE frames ADD COLUMN height INTEGER NOT NULL DEFAULT 0;
ALTER TABLE frames ADD COLUMN strips BLOB NOT NULL DEFAULT x'';
)sql",
                                            R"sql(
ALTER TABLE results ADD COLUMN grade TEXT;
ALTER TABLE results ADD COLUMN shade TEXT;
ALTER TABLE results ADD COLUMN calibre TEXT;
)sql",
                                            R"sql(
CREATE TABLE products (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, number INTEGER NOT NULL, recipe TEXT NOT NULL
);
CREATE TABLE versions (
  product INTEGER NOT NULL REFERENCES products, number INTEGER NOT NULL, time INTEGER NOT NULL, model TEXT NOT NULL,
  trained_by TEXT NOT NULL, last_result INTEGER NOT NULL, summary TEXT NOT NULL,
  PRIMARY KEY (product, number)
);
CREATE TABLE switches (
  id INTEGER PRIMARY KEY, product INTEGER NOT NULL REFERENCES products, time INTEGER NOT NULL, version INTEGER NOT NULL,
  max_escape_rate REAL, switched_by TEXT NOT NULL
);
CREATE TABLE labels (
  id INTEGER PRIMARY KEY, product TEXT NOT NULL, name TEXT NOT NULL, trained INTEGER NOT NULL, UNIQUE (product, name)
);

-- What reports need of each part's last inspection, so that they read no record. DefectTally::add has the same cause.
CREATE TABLE outcomes (
  result INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE, time INTEGER NOT NULL, product TEXT NOT NULL,
  lot TEXT NOT NULL, route TEXT NOT NULL, grade TEXT, cause TEXT, across REAL, down REAL, delta_e REAL, side REAL
);
CREATE INDEX outcomes_by_time ON outcomes (time);
CREATE VIEW outcomes_of_records AS
  SELECT id, time, product, lot, route, grade,
    CASE WHEN route = 'accept' THEN iif(json ->> '$.regions[0].tolerated', json ->> '$.regions[0].class', NULL)
      WHEN reason IN ('defect', 'borderline', 'ambiguous', 'rule') THEN coalesce(json ->> '$.regions[0].class', reason)
      ELSE reason END,
    json ->> '$.regions[0].across', json ->> '$.regions[0].down', json ->> '$.shade.delta_e',
    (SELECT avg(value) FROM json_each(records.json, '$.size.sides'))
  FROM results JOIN records ON result = id WHERE kind = 'inspection' AND route != 'resample';
INSERT INTO outcomes SELECT * FROM outcomes_of_records;
CREATE TRIGGER record_added AFTER INSERT ON records BEGIN
  INSERT INTO outcomes SELECT * FROM outcomes_of_records WHERE id = new.result;
END;
)sql"};

}  // namespace kilnsight::station
