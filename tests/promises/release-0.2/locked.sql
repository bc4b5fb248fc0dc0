-- The rows that a lock and two `allow` commands added to database-v1/session.db.
INSERT INTO "allowed" VALUES(1,NULL,'Mika',NULL,'ana',1798707988957);
INSERT INTO "allowed" VALUES(2,NULL,NULL,'192.0.2.0/24','ana',1798707989014);
INSERT INTO "lock" VALUES(1,'Match on');
