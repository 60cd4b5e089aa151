

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA goalpost;

CREATE FUNCTION goalpost.goalpost_delete_log() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  DELETE FROM "goalpost".goalpost_commits WHERE thread = OLD.id;
  DELETE FROM "goalpost".goalpost_snapshots WHERE thread = OLD.id;
  RETURN NULL;
END$$;

CREATE FUNCTION goalpost.goalpost_read(wanted text, after bigint) RETURNS TABLE(log_id text, head bigint, seq bigint, data text)
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
  thread_id bigint;
  size bigint := 0;
BEGIN
  SELECT t.id, t.log_id, t.head INTO thread_id, log_id, head FROM "goalpost".goalpost_threads t WHERE key = wanted;
  IF NOT FOUND THEN RETURN; END IF;
  IF head <= after THEN RETURN NEXT; RETURN; END IF;
  FOR seq, data IN SELECT c.seq, c.data FROM "goalpost".goalpost_commits c
    WHERE thread = thread_id AND c.seq > after ORDER BY c.seq LIMIT 1024
  LOOP
    RETURN NEXT;
    size := size + octet_length(data);
    EXIT WHEN size > 4000000;
  END LOOP;
END$$;

CREATE FUNCTION goalpost.goalpost_write(writes json, payloads text) RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
  lines text[] := string_to_array(payloads, chr(10));
  w record;
  thread_id bigint;
  results text[];
BEGIN
  IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF;
  FOR w IN SELECT * FROM json_to_recordset(writes) AS (kind text, key text, token text, ms float8,
    "logId" text, after bigint, seq bigint, at float8, due float8, line integer)
  LOOP
    IF w.kind = 'append' AND w.after = 0 AND w.token IS NULL THEN
      INSERT INTO "goalpost".goalpost_threads (key, log_id, head, at, due) VALUES (w.key, w."logId", w.seq, w.at, w.due)
        ON CONFLICT DO NOTHING RETURNING id INTO thread_id;
    ELSIF w.kind = 'append' THEN
      UPDATE "goalpost".goalpost_threads SET head = w.seq, at = w.at, due = w.due
        WHERE key = w.key AND log_id = w."logId" AND head = w.after AND (w.token IS NULL OR lease = w.token)
        RETURNING id INTO thread_id;
    ELSIF w.kind = 'acquire' THEN
      UPDATE "goalpost".goalpost_threads SET lease = w.token, lease_until = (date_part('epoch', clock_timestamp()) * 1000) + w.ms
        WHERE key = w.key AND (lease = w.token OR lease_until <= (date_part('epoch', clock_timestamp()) * 1000));
    ELSIF w.kind = 'renew' THEN
      UPDATE "goalpost".goalpost_threads SET lease_until = (date_part('epoch', clock_timestamp()) * 1000) + w.ms WHERE key = w.key AND lease = w.token;
    ELSE
      UPDATE "goalpost".goalpost_threads SET lease = NULL, lease_until = 0 WHERE key = w.key AND lease = w.token;
    END IF;

    IF FOUND THEN
      IF w.kind = 'append' THEN INSERT INTO "goalpost".goalpost_commits VALUES (thread_id, w.seq, lines[w.line]); END IF;
      results := results || text 'ok';
    ELSIF w.token IS NULL OR EXISTS (SELECT FROM "goalpost".goalpost_threads WHERE key = w.key AND lease = w.token) THEN
      results := results || text 'conflict';
    ELSE
      results := results || text 'deposed';
    END IF;
  END LOOP;
  RETURN array_to_string(results, ' ');
END$$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE goalpost.goalpost_commits (
    thread bigint NOT NULL,
    seq bigint NOT NULL,
    data text NOT NULL
);

CREATE TABLE goalpost.goalpost_format (
    version integer NOT NULL
);

CREATE TABLE goalpost.goalpost_snapshots (
    thread bigint NOT NULL,
    data text NOT NULL
);

CREATE TABLE goalpost.goalpost_threads (
    id bigint NOT NULL,
    key text COLLATE pg_catalog."C",
    log_id text NOT NULL,
    head bigint DEFAULT 0 NOT NULL,
    at double precision DEFAULT 0 NOT NULL,
    due double precision,
    lease text,
    lease_until double precision DEFAULT 0 NOT NULL
)
WITH (fillfactor='70');

ALTER TABLE goalpost.goalpost_threads ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME goalpost.goalpost_threads_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

INSERT INTO goalpost.goalpost_commits VALUES (1, 4, '{"v":1,"id":"h6g3pbqrm2p11","events":[{"type":"input.received","seq":1,"at":1799026513738,"command":{"type":"plan.start","request":"Ship it"}},{"type":"plan.opened","seq":2,"at":1799026513738,"planId":"plan_h6g3pbqrm2p11","from":null,"to":"draft","trigger":"open","by":"user"},{"type":"message.queued","seq":3,"at":1799026513738,"planning":true},{"type":"goal.set","seq":4,"at":1799026513738,"goalId":"goal_h6g3pbqrm2p11_2","from":null,"to":"planning","trigger":"set","by":"user","objective":"Ship it","pursuit":"steer","origin":"plan","planId":"plan_h6g3pbqrm2p11","terms":{"limits":{"goalTurns":50,"stalledTurns":3,"toolCallsPerTurn":500,"turnMs":3600000,"checkMs":600000,"planRepairs":2,"concurrency":1,"leaseMs":10000},"checked":true}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 5, '{"v":1,"id":"h6g3pbqrm2p13","events":[{"type":"turn.started","seq":5,"at":1799026513752,"turnId":"turn_h6g3pbqrm2p13","kind":"plan","planId":"plan_h6g3pbqrm2p11"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 6, '{"v":1,"id":"h6g3pbqrm2p14","events":[{"type":"usage.spent","seq":6,"at":1799026513753,"workId":"turn_h6g3pbqrm2p13","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 9, '{"v":1,"id":"h6g3pbqrm2p15","events":[{"type":"tool.called","seq":7,"at":1799026513753,"callId":"call_h6g3pbqrm2p15","turnId":"turn_h6g3pbqrm2p13","name":"plan","input":{"goal":"Ship","tasks":[{"title":"Build"},{"title":"Test"}]},"builtIn":true},{"type":"plan.proposed","seq":8,"at":1799026513753,"planId":"plan_h6g3pbqrm2p11","from":"draft","to":"proposed","trigger":"propose","by":"agent","proposalId":"plan_h6g3pbqrm2p11","version":1,"state":"proposed","markdown":"## Goal\n\nShip\n\n## Steps\n\n1. Build\n2. Test","proposal":{"goal":"Ship","tasks":[{"id":"1","title":"Build","description":"","status":"todo","order":0,"dependsOn":[]},{"id":"2","title":"Test","description":"","status":"todo","order":1,"dependsOn":["1"]}],"rules":[],"files":[]}},{"type":"tool.finished","seq":9,"at":1799026513753,"callId":"call_h6g3pbqrm2p15","turnId":"turn_h6g3pbqrm2p13","ok":true,"output":"Proposed version 1. The user sees it, and decides. End your turn, and start no task."}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 11, '{"v":1,"id":"h6g3pbqrm2p16","events":[{"type":"turn.ended","seq":10,"at":1799026513754,"turnId":"turn_h6g3pbqrm2p13","text":"Took a plan turn"},{"type":"approval.requested","seq":11,"at":1799026513754,"planId":"plan_h6g3pbqrm2p11","from":"proposed","to":"awaiting_approval","trigger":"request","by":"engine","proposalId":"plan_h6g3pbqrm2p11","version":1,"state":"awaiting_approval"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (2, 4, '{"v":1,"id":"h6g3pbqrm2p11","events":[{"type":"input.received","seq":1,"at":1799026513738,"command":{"type":"plan.start","request":"Ship it"}},{"type":"plan.opened","seq":2,"at":1799026513738,"planId":"plan_h6g3pbqrm2p11","from":null,"to":"draft","trigger":"open","by":"user"},{"type":"message.queued","seq":3,"at":1799026513738,"planning":true},{"type":"goal.set","seq":4,"at":1799026513738,"goalId":"goal_h6g3pbqrm2p11_2","from":null,"to":"planning","trigger":"set","by":"user","objective":"Ship it","pursuit":"steer","origin":"plan","planId":"plan_h6g3pbqrm2p11","terms":{"limits":{"goalTurns":50,"stalledTurns":3,"toolCallsPerTurn":500,"turnMs":3600000,"checkMs":600000,"planRepairs":2,"concurrency":1,"leaseMs":10000},"checked":true}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (2, 5, '{"v":1,"id":"h6g3pbqrm2p13","events":[{"type":"turn.started","seq":5,"at":1799026513752,"turnId":"turn_h6g3pbqrm2p13","kind":"plan","planId":"plan_h6g3pbqrm2p11"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (2, 6, '{"v":1,"id":"h6g3pbqrm2p14","events":[{"type":"usage.spent","seq":6,"at":1799026513753,"workId":"turn_h6g3pbqrm2p13","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (2, 9, '{"v":1,"id":"h6g3pbqrm2p15","events":[{"type":"tool.called","seq":7,"at":1799026513753,"callId":"call_h6g3pbqrm2p15","turnId":"turn_h6g3pbqrm2p13","name":"plan","input":{"goal":"Ship","tasks":[{"title":"Build"},{"title":"Test"}]},"builtIn":true},{"type":"plan.proposed","seq":8,"at":1799026513753,"planId":"plan_h6g3pbqrm2p11","from":"draft","to":"proposed","trigger":"propose","by":"agent","proposalId":"plan_h6g3pbqrm2p11","version":1,"state":"proposed","markdown":"## Goal\n\nShip\n\n## Steps\n\n1. Build\n2. Test","proposal":{"goal":"Ship","tasks":[{"id":"1","title":"Build","description":"","status":"todo","order":0,"dependsOn":[]},{"id":"2","title":"Test","description":"","status":"todo","order":1,"dependsOn":["1"]}],"rules":[],"files":[]}},{"type":"tool.finished","seq":9,"at":1799026513753,"callId":"call_h6g3pbqrm2p15","turnId":"turn_h6g3pbqrm2p13","ok":true,"output":"Proposed version 1. The user sees it, and decides. End your turn, and start no task."}]}');
INSERT INTO goalpost.goalpost_commits VALUES (2, 11, '{"v":1,"id":"h6g3pbqrm2p16","events":[{"type":"turn.ended","seq":10,"at":1799026513754,"turnId":"turn_h6g3pbqrm2p13","text":"Took a plan turn"},{"type":"approval.requested","seq":11,"at":1799026513754,"planId":"plan_h6g3pbqrm2p11","from":"proposed","to":"awaiting_approval","trigger":"request","by":"engine","proposalId":"plan_h6g3pbqrm2p11","version":1,"state":"awaiting_approval"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (2, 12, '{"v":1,"id":"h6g3pbqrm2p18","events":[{"type":"thread.forked","seq":12,"at":1799026513760,"source":"planned","topVersion":1,"nextTodo":1}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 15, '{"v":1,"id":"h6g3pbqrm2p19","events":[{"type":"input.received","seq":12,"at":1799026513762,"command":{"type":"plan.run"}},{"type":"approval.decided","seq":13,"at":1799026513762,"planId":"plan_h6g3pbqrm2p11","from":"awaiting_approval","to":"running","trigger":"approve","by":"user","proposalId":"plan_h6g3pbqrm2p11","version":1,"state":"running","decision":"approved","terms":{"limits":{"goalTurns":50,"stalledTurns":3,"toolCallsPerTurn":500,"turnMs":3600000,"checkMs":600000,"planRepairs":2,"concurrency":1,"leaseMs":10000},"checked":true}},{"type":"goal.reworded","seq":14,"at":1799026513762,"goalId":"goal_h6g3pbqrm2p11_2","objective":"Ship"},{"type":"goal.activated","seq":15,"at":1799026513762,"goalId":"goal_h6g3pbqrm2p11_2","from":"planning","to":"active","trigger":"activate","by":"user"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 17, '{"v":1,"id":"h6g3pbqrm2p1a","events":[{"type":"task.started","seq":16,"at":1799026513763,"taskId":"1","order":0,"from":"todo","to":"doing","trigger":"start","by":"engine"},{"type":"turn.started","seq":17,"at":1799026513763,"turnId":"turn_h6g3pbqrm2p1a","kind":"task","prompt":"Do task 1 of 2, and only that: Build\n\nReport its outcome with the task tool.","planId":"plan_h6g3pbqrm2p11","taskId":"1","order":0}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 18, '{"v":1,"id":"h6g3pbqrm2p1b","events":[{"type":"usage.spent","seq":18,"at":1799026513763,"workId":"turn_h6g3pbqrm2p1a","account":"plan_h6g3pbqrm2p11","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 22, '{"v":1,"id":"h6g3pbqrm2p1c","events":[{"type":"turn.ended","seq":19,"at":1799026513764,"turnId":"turn_h6g3pbqrm2p1a","text":"Took a task turn","task":{"status":"done"}},{"type":"task.completed","seq":20,"at":1799026513764,"taskId":"1","order":0,"from":"doing","to":"done","trigger":"report","by":"agent","result":"Took a task turn"},{"type":"task.started","seq":21,"at":1799026513764,"taskId":"2","order":1,"from":"todo","to":"doing","trigger":"start","by":"engine"},{"type":"turn.started","seq":22,"at":1799026513764,"turnId":"turn_h6g3pbqrm2p1c","kind":"task","prompt":"Do task 2 of 2, and only that: Test\n\nReport its outcome with the task tool.","planId":"plan_h6g3pbqrm2p11","taskId":"2","order":1}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 23, '{"v":1,"id":"h6g3pbqrm2p1d","events":[{"type":"usage.spent","seq":23,"at":1799026513764,"workId":"turn_h6g3pbqrm2p1c","account":"plan_h6g3pbqrm2p11","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 27, '{"v":1,"id":"h6g3pbqrm2p1e","events":[{"type":"turn.ended","seq":24,"at":1799026513765,"turnId":"turn_h6g3pbqrm2p1c","text":"Took a task turn","task":{"status":"done"}},{"type":"task.completed","seq":25,"at":1799026513765,"taskId":"2","order":1,"from":"doing","to":"done","trigger":"report","by":"agent","result":"Took a task turn"},{"type":"plan.checking","seq":26,"at":1799026513765,"planId":"plan_h6g3pbqrm2p11","from":"running","to":"checking","trigger":"settle","by":"engine"},{"type":"check.started","seq":27,"at":1799026513765,"checkId":"check_h6g3pbqrm2p1e","subject":"plan","subjectId":"plan_h6g3pbqrm2p11"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 30, '{"v":1,"id":"h6g3pbqrm2p1f","events":[{"type":"check.ended","seq":28,"at":1799026513765,"checkId":"check_h6g3pbqrm2p1e","verdict":{"outcome":"met","reason":"Looks right"}},{"type":"plan.completed","seq":29,"at":1799026513765,"planId":"plan_h6g3pbqrm2p11","from":"checking","to":"completed","trigger":"verdict","by":"checker","reason":"Looks right"},{"type":"goal.completed","seq":30,"at":1799026513765,"goalId":"goal_h6g3pbqrm2p11_2","from":"active","to":"completed","trigger":"finish","by":"checker","reason":"Looks right","open":[]}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 2, '{"v":1,"id":"h6g3pbqrm2p1g","events":[{"type":"input.received","seq":1,"at":1799026513767,"command":{"type":"message","text":"Kept \u0000 INSERT INTO goalpost.goalpost_commits VALUES (3, 3, '{"v":1,"id":"h6g3pbqrm2p1i","events":[{"type":"turn.started","seq":3,"at":1799026513768,"turnId":"turn_h6g3pbqrm2p1i","kind":"chat"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 4, '{"v":1,"id":"h6g3pbqrm2p1j","events":[{"type":"usage.spent","seq":4,"at":1799026513768,"workId":"turn_h6g3pbqrm2p1i","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 7, '{"v":1,"id":"h6g3pbqrm2p1k","events":[{"type":"tool.called","seq":5,"at":1799026513768,"callId":"call_h6g3pbqrm2p1k","turnId":"turn_h6g3pbqrm2p1i","name":"todo","input":{"todos":[{"title":"Kept \u0000 �"}]},"builtIn":true},{"type":"todos.changed","seq":6,"at":1799026513768,"changes":[{"id":"1","title":"Kept \u0000 �","from":null,"to":"todo"}],"removed":[],"by":"agent"},{"type":"tool.finished","seq":7,"at":1799026513768,"callId":"call_h6g3pbqrm2p1k","turnId":"turn_h6g3pbqrm2p1i","ok":true,"output":"Added [1] Kept � (todo)\nOpen (1 of 1):\n- [1] Kept � (todo)"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 8, '{"v":1,"id":"h6g3pbqrm2p1l","events":[{"type":"turn.ended","seq":8,"at":1799026513769,"turnId":"turn_h6g3pbqrm2p1i","text":"Took a chat turn"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 10, '{"v":1,"id":"h6g3pbqrm2p1m","events":[{"type":"input.received","seq":9,"at":1799026513770,"command":{"type":"message","text":"Abandoned"}},{"type":"message.queued","seq":10,"at":1799026513770}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 11, '{"v":1,"id":"h6g3pbqrm2p1n","events":[{"type":"turn.started","seq":11,"at":1799026513771,"turnId":"turn_h6g3pbqrm2p1n","kind":"chat"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 12, '{"v":1,"id":"h6g3pbqrm2p1o","events":[{"type":"usage.spent","seq":12,"at":1799026513771,"workId":"turn_h6g3pbqrm2p1n","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 15, '{"v":1,"id":"h6g3pbqrm2p1p","events":[{"type":"tool.called","seq":13,"at":1799026513771,"callId":"call_h6g3pbqrm2p1p","turnId":"turn_h6g3pbqrm2p1n","name":"todo","input":{"todos":[{"title":"Abandoned"}]},"builtIn":true},{"type":"todos.changed","seq":14,"at":1799026513771,"changes":[{"id":"2","title":"Abandoned","from":null,"to":"todo"}],"removed":[],"by":"agent"},{"type":"tool.finished","seq":15,"at":1799026513771,"callId":"call_h6g3pbqrm2p1p","turnId":"turn_h6g3pbqrm2p1n","ok":true,"output":"Added [2] Abandoned (todo)\nOpen (2 of 2):\n- [1] Kept � (todo)\n- [2] Abandoned (todo)"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 16, '{"v":1,"id":"h6g3pbqrm2p1q","events":[{"type":"turn.ended","seq":16,"at":1799026513772,"turnId":"turn_h6g3pbqrm2p1n","text":"Took a chat turn"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 18, '{"v":1,"id":"h6g3pbqrm2p1r","events":[{"type":"input.received","seq":17,"at":1799026513774,"command":{"type":"rewind","to":8}},{"type":"thread.rewound","seq":18,"at":1799026513774,"target":8,"topVersion":0,"nextTodo":3}]}');
INSERT INTO goalpost.goalpost_commits VALUES (4, 2, '{"v":1,"id":"h6g3pbqrm2p1s","events":[{"type":"input.received","seq":1,"at":1799026513775,"command":{"type":"goal.set","text":"Wait a second"}},{"type":"goal.set","seq":2,"at":1799026513775,"goalId":"goal_h6g3pbqrm2p1s","from":null,"to":"active","trigger":"set","by":"user","objective":"Wait a second","pursuit":"drive","origin":"user","terms":{"limits":{"goalTurns":50,"stalledTurns":3,"toolCallsPerTurn":500,"turnMs":3600000,"checkMs":600000,"planRepairs":2,"concurrency":1,"leaseMs":10000},"checked":true}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (4, 3, '{"v":1,"id":"h6g3pbqrm2p1u","events":[{"type":"turn.started","seq":3,"at":1799026513775,"turnId":"turn_h6g3pbqrm2p1u","kind":"goal","opening":true,"goalId":"goal_h6g3pbqrm2p1s"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (4, 4, '{"v":1,"id":"h6g3pbqrm2p1v","events":[{"type":"usage.spent","seq":4,"at":1799026513776,"workId":"turn_h6g3pbqrm2p1u","account":"goal_h6g3pbqrm2p1s","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (4, 7, '{"v":1,"id":"h6g3pbqrm2p1w","events":[{"type":"tool.called","seq":5,"at":1799026513776,"callId":"call_h6g3pbqrm2p1w","turnId":"turn_h6g3pbqrm2p1u","name":"wait","input":{"seconds":1},"builtIn":true},{"type":"goal.waiting","seq":6,"at":1799026513776,"goalId":"goal_h6g3pbqrm2p1s","waiting":{"until":1799026514776}},{"type":"tool.finished","seq":7,"at":1799026513776,"callId":"call_h6g3pbqrm2p1w","turnId":"turn_h6g3pbqrm2p1u","ok":true,"output":"Your turn is over. Waiting for 2027-01-04T01:35:14.776Z."}]}');
INSERT INTO goalpost.goalpost_commits VALUES (4, 8, '{"v":1,"id":"h6g3pbqrm2p1x","events":[{"type":"turn.ended","seq":8,"at":1799026513777,"turnId":"turn_h6g3pbqrm2p1u","text":"Took a goal turn"}]}');

INSERT INTO goalpost.goalpost_format VALUES (1);

INSERT INTO goalpost.goalpost_threads OVERRIDING SYSTEM VALUE VALUES (2, 'proposed', 'h6g3pbqrm2p17', 12, 1799026513760, NULL, NULL, 0);
INSERT INTO goalpost.goalpost_threads OVERRIDING SYSTEM VALUE VALUES (1, 'planned', 'h6g3pbqrm2p12', 30, 1799026513765, NULL, NULL, 0);
INSERT INTO goalpost.goalpost_threads OVERRIDING SYSTEM VALUE VALUES (3, 'rewound \0000\005c/\d800語', 'h6g3pbqrm2p1h', 18, 1799026513774, NULL, NULL, 0);
INSERT INTO goalpost.goalpost_threads OVERRIDING SYSTEM VALUE VALUES (4, 'waiting', 'h6g3pbqrm2p1t', 8, 1799026513777, 1799026514776, NULL, 0);

SELECT pg_catalog.setval('goalpost.goalpost_threads_id_seq', 4, true);

ALTER TABLE ONLY goalpost.goalpost_commits
    ADD CONSTRAINT goalpost_commits_pkey PRIMARY KEY (thread, seq);

ALTER TABLE ONLY goalpost.goalpost_format
    ADD CONSTRAINT goalpost_format_pkey PRIMARY KEY (version);

ALTER TABLE ONLY goalpost.goalpost_snapshots
    ADD CONSTRAINT goalpost_snapshots_pkey PRIMARY KEY (thread);

ALTER TABLE ONLY goalpost.goalpost_threads
    ADD CONSTRAINT goalpost_threads_key_key UNIQUE (key);

ALTER TABLE ONLY goalpost.goalpost_threads
    ADD CONSTRAINT goalpost_threads_pkey PRIMARY KEY (id);

CREATE INDEX goalpost_threads_due ON goalpost.goalpost_threads USING btree (due) WHERE (due IS NOT NULL);

CREATE TRIGGER goalpost_delete_log AFTER DELETE ON goalpost.goalpost_threads FOR EACH ROW EXECUTE FUNCTION goalpost.goalpost_delete_log();

