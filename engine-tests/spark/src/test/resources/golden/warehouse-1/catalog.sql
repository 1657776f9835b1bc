-- The catalog entries that commit a4a0693 made for these files. WAREHOUSE stands for their folder.
CREATE DATABASE released LOCATION 'WAREHOUSE';

CREATE TABLE released.visits (item INT, user_id BIGINT, device STRING, email STRING, price DECIMAL(9, 2), day INT)
USING parquet PARTITIONED BY (day) LOCATION 'WAREHOUSE/visits'
TBLPROPERTIES ('sketchcube.cube.released.uv' '78cd21d31cac0a9f');
MSCK REPAIR TABLE released.visits;

CREATE TABLE released.daily USING parquet LOCATION 'WAREHOUSE/daily';

CREATE TABLE released.emails__keys USING parquet
LOCATION 'WAREHOUSE/emails.sketch-7039387399574990455/data/0-941accbe-4314-4bf9-ad4c-8f0a5b9c6051'
TBLPROPERTIES ('sketchcube.dictionary' '7039387399574990455', 'sketchcube.name' 'emails');
CREATE VIEW released.emails TBLPROPERTIES ('sketchcube.dictionary' '7039387399574990455') AS
SELECT dict_key, dict_id, dict_space FROM `released`.`emails__keys` WHERE dict_id < 17;

CREATE TABLE released.uv__devices__dict__keys USING parquet
LOCATION 'WAREHOUSE/uv__devices__dict.sketch-264803652577815543/data/0-10a20bfa-bf87-492a-9562-7b059dbbe7f4'
TBLPROPERTIES ('sketchcube.dictionary' '264803652577815543', 'sketchcube.name' 'uv__devices__dict',
  'sketchcube.owner' '78cd21d31cac0a9f');
CREATE VIEW released.uv__devices__dict TBLPROPERTIES ('sketchcube.dictionary' '264803652577815543') AS
SELECT dict_key, dict_id, dict_space FROM `released`.`uv__devices__dict__keys` WHERE dict_id < 53;

CREATE TABLE released.uv (item INT, pv BIGINT, users BINARY, devices BINARY, emails BINARY, near BINARY, mean__sum DECIMAL(19, 2),
  mean__count BIGINT, total BIGINT, top STRING, sketch_segment BIGINT)
USING parquet PARTITIONED BY (sketch_segment) LOCATION 'WAREHOUSE/uv.sketch-78cd21d31cac0a9f/tables/0'
TBLPROPERTIES ('sketchcube.cuboid' '78cd21d31cac0a9f', 'sketchcube.id' '78cd21d31cac0a9f');
ALTER TABLE released.uv ADD PARTITION (sketch_segment = 1151812168208346021L) LOCATION
'WAREHOUSE/uv.sketch-78cd21d31cac0a9f/data/0-79973576-8e88-4a02-abd7-9932f1572220/0/sketch_segment=1151812168208346021';
ALTER TABLE released.uv ADD PARTITION (sketch_segment = 4974759171344312254L) LOCATION
'WAREHOUSE/uv.sketch-78cd21d31cac0a9f/data/0-79973576-8e88-4a02-abd7-9932f1572220/0/sketch_segment=4974759171344312254';

CREATE TABLE released.uv__ (pv BIGINT, users BINARY, devices BINARY, emails BINARY, near BINARY, mean__sum DECIMAL(19, 2),
  mean__count BIGINT, total BIGINT, top STRING, sketch_segment BIGINT)
USING parquet PARTITIONED BY (sketch_segment) LOCATION 'WAREHOUSE/uv.sketch-78cd21d31cac0a9f/tables/1'
TBLPROPERTIES ('sketchcube.cuboid' '78cd21d31cac0a9f');
ALTER TABLE released.uv__ ADD PARTITION (sketch_segment = 1151812168208346021L) LOCATION
'WAREHOUSE/uv.sketch-78cd21d31cac0a9f/data/0-79973576-8e88-4a02-abd7-9932f1572220/1/sketch_segment=1151812168208346021';
ALTER TABLE released.uv__ ADD PARTITION (sketch_segment = 4974759171344312254L) LOCATION
'WAREHOUSE/uv.sketch-78cd21d31cac0a9f/data/0-79973576-8e88-4a02-abd7-9932f1572220/1/sketch_segment=4974759171344312254';
