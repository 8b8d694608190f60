PRAGMA application_id = 1111970372;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE answers (
    student TEXT NOT NULL, question TEXT NOT NULL, position INTEGER NOT NULL, title TEXT NOT NULL,
    verdict TEXT NOT NULL, score REAL, max_score REAL NOT NULL, mistake TEXT, likeness TEXT NOT NULL,
    flagged INTEGER NOT NULL, PRIMARY KEY (student, question)
) WITHOUT ROWID;
INSERT INTO "answers" VALUES('s001','mean',0,'','passed',2.0,2.0,NULL,'fad9cf7c83c4e7ec296f7ce0',0);
INSERT INTO "answers" VALUES('s001','why',1,'Why it shrinks','manual',3.0,3.0,NULL,'b8fca90f1b823399b0f04a6f',0);
INSERT INTO "answers" VALUES('s002','mean',0,'','failed',1.0,2.0,'tails','9b6fe233dea9e6a5329f855f',0);
INSERT INTO "answers" VALUES('s002','why',1,'Why it shrinks','manual',3.0,3.0,NULL,'b8fca90f1b823399b0f04a6f',0);
INSERT INTO "answers" VALUES('s003','mean',0,'','passed',2.0,2.0,NULL,'fad9cf7c83c4e7ec296f7ce0',0);
INSERT INTO "answers" VALUES('s003','why',1,'Why it shrinks','manual',1.0,3.0,NULL,'2eacf487dee7986c48c1d3c5',1);
INSERT INTO "answers" VALUES('s005','mean',0,'','passed',2.0,2.0,NULL,'fad9cf7c83c4e7ec296f7ce0',0);
INSERT INTO "answers" VALUES('s005','why',1,'Why it shrinks','manual',NULL,3.0,NULL,'dfa61a1cc9252b9445b3f8bf',0);
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL,
    student TEXT NOT NULL, question TEXT NOT NULL, change TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,'2027-01-02T09:53:03+00:00','instructor','','','Deadline: due 2026-03-02 23:59 Europe/London; late work loses 10% of the maximum for each day begun; 1 extension; s001: 2d');
INSERT INTO "history" VALUES(2,'2027-01-02T09:53:03+00:00','ta','s001','why','Score 3. Comment: Très bien.');
INSERT INTO "history" VALUES(3,'2027-01-02T09:53:03+00:00','ta','s002','why','Score 3. Comment: Très bien.');
INSERT INTO "history" VALUES(4,'2027-01-02T09:53:03+00:00','ta','s002','mean','Score 1. Reason: One slip.');
INSERT INTO "history" VALUES(5,'2027-01-02T09:53:03+00:00','ta','s003','why','Score 1');
INSERT INTO "history" VALUES(6,'2027-01-02T09:53:03+00:00','ta','s004','','Score 2. Reason: Marked on paper.');
CREATE TABLE marks (
    student TEXT NOT NULL, question TEXT NOT NULL, scope TEXT NOT NULL, mark TEXT NOT NULL,
    PRIMARY KEY (student, question, scope)
);
INSERT INTO "marks" VALUES('s001','why','group','{"score":3.0,"reason":"","comment":"Très bien.","rubric":["Secret item: names the law.","Secret item: gives the rate."],"marker":"ta","basis":{"work":"b8fca90f1b823399b0f04a6f","score":null,"max_score":3.0,"answer":"It shrinks."}}');
INSERT INTO "marks" VALUES('s002','why','group','{"score":3.0,"reason":"","comment":"Très bien.","rubric":["Secret item: names the law.","Secret item: gives the rate."],"marker":"ta","basis":{"work":"b8fca90f1b823399b0f04a6f","score":null,"max_score":3.0,"answer":"It shrinks."}}');
INSERT INTO "marks" VALUES('s002','mean','own','{"score":1.0,"reason":"One slip.","comment":"","rubric":[],"marker":"ta","basis":{"work":"9b6fe233dea9e6a5329f855f","score":0.0,"max_score":2.0,"answer":null}}');
INSERT INTO "marks" VALUES('s003','why','group','{"score":1.0,"reason":"","comment":"","rubric":[],"marker":"ta","basis":{"work":"b8fca90f1b823399b0f04a6f","score":null,"max_score":3.0,"answer":"It shrinks."}}');
INSERT INTO "marks" VALUES('s004','','own','{"score":2.0,"reason":"Marked on paper.","comment":"","rubric":[],"marker":"ta","basis":{"work":"(''It shrinks.'', ''0.5'', ''unreadable'', ())","score":null,"max_score":5.0,"answer":null}}');
CREATE TABLE moves (student TEXT PRIMARY KEY, before TEXT NOT NULL);
CREATE TABLE outcomes (student TEXT PRIMARY KEY, result TEXT NOT NULL, code TEXT NOT NULL, notebook BLOB NOT NULL);
INSERT INTO "outcomes" VALUES('s001','{"student":"s001","name":"","exercise":"coins","title":"","status":"graded","score":2.0,"max_score":5.0,"auto_max_score":2.0,"message":"","report":null,"questions":[{"name":"mean","title":"","status":"passed","score":2.0,"max_score":2.0,"message":"","hint":null,"reason":"","credit":"","call":"mean(1, 1)","got":"","expected":"","error":"","picture":null,"mistake":null,"behaviour":"0.5","answer":null,"hidden":false,"comment":"","override":"","auto_score":null},{"name":"why","title":"Why it shrinks","status":"manual","score":null,"max_score":3.0,"message":"","hint":null,"reason":"","credit":"","call":"","got":"","expected":"","error":"","picture":null,"mistake":null,"behaviour":"","answer":"It shrinks.","hidden":false,"comment":"","override":"","auto_score":null}],"notes":[],"files":[],"seed":null,"sandbox":"","outside_judge":true,"submitted_at":null,"deadline":"","late":false,"late_penalty":0.0,"final_score":null,"override":"","comment":"","flags":[]}','["x = 1"]',X'7801B329B00BC94855C8CB2F494DCACFCFD6B3D12FB0030048DD06D4');
INSERT INTO "outcomes" VALUES('s002','{"student":"s002","name":"","exercise":"coins","title":"","status":"graded","score":0.0,"max_score":5.0,"auto_max_score":2.0,"message":"","report":null,"questions":[{"name":"mean","title":"","status":"failed","score":0.0,"max_score":2.0,"message":"","hint":"Did you count the tails as heads?","reason":"The value is wrong.","credit":"","call":"mean(1, 1)","got":"0.9","expected":"0.5","error":"","picture":null,"mistake":"tails","behaviour":"0.9","answer":null,"hidden":false,"comment":"","override":"","auto_score":null},{"name":"why","title":"Why it shrinks","status":"manual","score":null,"max_score":3.0,"message":"","hint":null,"reason":"","credit":"","call":"","got":"","expected":"","error":"","picture":null,"mistake":null,"behaviour":"","answer":"It shrinks.","hidden":false,"comment":"","override":"","auto_score":null}],"notes":[],"files":[],"seed":null,"sandbox":"","outside_judge":true,"submitted_at":null,"deadline":"","late":false,"late_penalty":0.0,"final_score":null,"override":"","comment":"","flags":[]}','[]',X'7801B329B00BC94855C8CB2F494DCACFCFD6B3D12FB0030048DD06D4');
INSERT INTO "outcomes" VALUES('s004','{"student":"s004","name":"","exercise":"coins","title":"","status":"unreadable","score":null,"max_score":5.0,"auto_max_score":2.0,"message":"The file is empty.","report":null,"questions":[],"notes":[],"files":[],"seed":null,"sandbox":"","outside_judge":true,"submitted_at":null,"deadline":"","late":false,"late_penalty":0.0,"final_score":null,"override":"","comment":"","flags":[]}','[]',X'7801B329B00BC94855C8CB2F494DCACFCFD6B3D12FB0030048DD06D4');
INSERT INTO "outcomes" VALUES('s005','{"student":"s005","name":"","exercise":"coins","title":"","status":"graded","score":2.0,"max_score":5.0,"auto_max_score":2.0,"message":"","report":null,"questions":[{"name":"mean","title":"","status":"passed","score":2.0,"max_score":2.0,"message":"","hint":null,"reason":"","credit":"","call":"mean(1, 1)","got":"","expected":"","error":"","picture":null,"mistake":null,"behaviour":"0.5","answer":null,"hidden":false,"comment":"","override":"","auto_score":null},{"name":"why","title":"Why it shrinks","status":"manual","score":null,"max_score":3.0,"message":"","hint":null,"reason":"","credit":"","call":"","got":"","expected":"","error":"","picture":null,"mistake":null,"behaviour":"","answer":null,"hidden":false,"comment":"","override":"","auto_score":null}],"notes":[],"files":[],"seed":null,"sandbox":"","outside_judge":true,"submitted_at":null,"deadline":"","late":false,"late_penalty":0.0,"final_score":null,"override":"","comment":"","flags":[]}','[]',X'7801B329B00BC94855C8CB2F494DCACFCFD6B3D12FB0030048DD06D4');
INSERT INTO "outcomes" VALUES('s003','{"student":"s003","name":"","exercise":"coins","title":"","status":"graded","score":2.0,"max_score":5.0,"auto_max_score":2.0,"message":"","report":null,"questions":[{"name":"mean","title":"","status":"passed","score":2.0,"max_score":2.0,"message":"","hint":null,"reason":"","credit":"","call":"mean(1, 1)","got":"","expected":"","error":"","picture":null,"mistake":null,"behaviour":"0.5","answer":null,"hidden":false,"comment":"","override":"","auto_score":null},{"name":"why","title":"Why it shrinks","status":"manual","score":null,"max_score":3.0,"message":"","hint":null,"reason":"","credit":"","call":"","got":"","expected":"","error":"","picture":null,"mistake":null,"behaviour":"","answer":"It grows.","hidden":false,"comment":"","override":"","auto_score":null}],"notes":[],"files":[],"seed":null,"sandbox":"","outside_judge":true,"submitted_at":null,"deadline":"","late":false,"late_penalty":0.0,"final_score":null,"override":"","comment":"","flags":[]}','[]',X'7801B329B00BC94855C8CB2F494DCACFCFD6B3D12FB0030048DD06D4');
CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);
INSERT INTO "settings" VALUES('roster',X'73747564656E742C6E616D650A733030362C53747564656E74205369780A');
INSERT INTO "settings" VALUES('settings','{"exercise":"coins","title":"Coins","grading":"1","seed":null,"deadline":{"due":"2026-03-02 23:59 Europe/London","grace":"PT0S","policy":{"amount":{"size":10.0,"percent":true},"per":"day","limit":null},"extensions":{"s001":"2d"}},"written":{"why":{"answer":"The secret model answer: $\\sigma \\sim 1/\\sqrt{n}$.","rubric":[{"points":1.0,"text":"Secret item: names the law."},{"points":2.0,"text":"Secret item: gives the rate."}]}},"starter":[],"solution":[],"roster_name":"roster.csv","missing":{"s006":"Student Six"},"unmatched":{},"ignored":[]}');
INSERT INTO "settings" VALUES('class_pages','');
CREATE TABLE submissions (
    student TEXT PRIMARY KEY, name TEXT NOT NULL, platform TEXT NOT NULL, origin TEXT NOT NULL,
    submitted_at TEXT, late INTEGER, source TEXT NOT NULL, digest TEXT NOT NULL, grading TEXT NOT NULL,
    inputs TEXT NOT NULL
);
INSERT INTO "submissions" VALUES('s001','Name of s001','plain','s001.ipynb','2026-03-03T10:00:00',NULL,'{}','(''It shrinks.'', ''0.5'', ''graded'', [''x = 1''])','1','(''It shrinks.'', ''0.5'', ''graded'', [''x = 1''])');
INSERT INTO "submissions" VALUES('s002','Name of s002','plain','s002.ipynb','2026-03-03T10:00:00+00:00',NULL,'{}','(''It shrinks.'', ''0.9'', ''graded'', ())','1','(''It shrinks.'', ''0.9'', ''graded'', ())');
INSERT INTO "submissions" VALUES('s004','Name of s004','plain','s004.ipynb','2026-03-01T10:00:00+00:00',NULL,'{}','(''It shrinks.'', ''0.5'', ''unreadable'', ())','1','(''It shrinks.'', ''0.5'', ''unreadable'', ())');
INSERT INTO "submissions" VALUES('s005','Name of s005','plain','s005.ipynb','2026-03-01T10:00:00+00:00',NULL,'{}','(None, ''0.5'', ''graded'', ())','1','(None, ''0.5'', ''graded'', ())');
INSERT INTO "submissions" VALUES('s003','Name of s003','plain','s003.ipynb','2026-03-01T10:00:00+00:00',NULL,'{}','(''It grows.'', ''0.5'', ''graded'', ())','1','(''It grows.'', ''0.5'', ''graded'', ())');
CREATE TABLE totals (
    student TEXT PRIMARY KEY, status TEXT NOT NULL, message TEXT NOT NULL, score REAL, max_score REAL NOT NULL,
    late INTEGER NOT NULL, late_penalty REAL NOT NULL, final_score REAL, unmarked INTEGER NOT NULL,
    flags TEXT NOT NULL, revision INTEGER NOT NULL, published INTEGER NOT NULL
);
INSERT INTO "totals" VALUES('s005','graded','',2.0,5.0,0,0.0,NULL,1,'[]',1,0);
INSERT INTO "totals" VALUES('s001','graded','',5.0,5.0,0,0.0,5.0,0,'[]',2,0);
INSERT INTO "totals" VALUES('s002','graded','',4.0,5.0,1,0.5,3.5,0,'[]',3,0);
INSERT INTO "totals" VALUES('s003','graded','',3.0,5.0,0,0.0,3.0,0,'["why changed after it was marked."]',3,0);
INSERT INTO "totals" VALUES('s004','unreadable','The file is empty.',NULL,5.0,0,0.0,2.0,0,'[]',2,0);
CREATE INDEX history_by_student ON history (student, question);
CREATE INDEX answers_by_likeness ON answers (question, likeness);
COMMIT;
