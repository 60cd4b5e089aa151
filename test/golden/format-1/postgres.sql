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
INSERT INTO goalpost.goalpost_commits VALUES (1, 4, '{"v":1,"id":"m8131nlvf0le1","events":[{"type":"input.received","seq":1,"at":1799026725800,"command":{"type":"plan.start","request":"Ship it"}},{"type":"plan.opened","seq":2,"at":1799026725800,"planId":"plan_m8131nlvf0le1","from":null,"to":"draft","trigger":"open","by":"user"},{"type":"message.queued","seq":3,"at":1799026725800,"planning":true},{"type":"goal.set","seq":4,"at":1799026725800,"goalId":"goal_m8131nlvf0le1_2","from":null,"to":"planning","trigger":"set","by":"user","objective":"Ship it","pursuit":"steer","origin":"plan","planId":"plan_m8131nlvf0le1","terms":{"limits":{"goalTurns":50,"stalledTurns":3,"toolCallsPerTurn":500,"turnMs":3600000,"checkMs":600000,"planRepairs":2,"concurrency":1,"leaseMs":10000},"checked":true}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 5, '{"v":1,"id":"m8131nlvf0le3","events":[{"type":"turn.started","seq":5,"at":1799026725817,"turnId":"turn_m8131nlvf0le3","kind":"plan","planId":"plan_m8131nlvf0le1"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 6, '{"v":1,"id":"m8131nlvf0le4","events":[{"type":"usage.spent","seq":6,"at":1799026725818,"workId":"turn_m8131nlvf0le3","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 9, '{"v":1,"id":"m8131nlvf0le5","events":[{"type":"tool.called","seq":7,"at":1799026725818,"callId":"call_m8131nlvf0le5","turnId":"turn_m8131nlvf0le3","name":"plan","input":{"goal":"Ship","tasks":[{"title":"Build"},{"title":"Test"}]},"builtIn":true},{"type":"plan.proposed","seq":8,"at":1799026725818,"planId":"plan_m8131nlvf0le1","from":"draft","to":"proposed","trigger":"propose","by":"agent","proposalId":"plan_m8131nlvf0le1","version":1,"state":"proposed","markdown":"## Goal\n\nShip\n\n## Steps\n\n1. Build\n2. Test","proposal":{"goal":"Ship","tasks":[{"id":"1","title":"Build","description":"","status":"todo","order":0,"dependsOn":[]},{"id":"2","title":"Test","description":"","status":"todo","order":1,"dependsOn":["1"]}],"rules":[],"files":[]}},{"type":"tool.finished","seq":9,"at":1799026725818,"callId":"call_m8131nlvf0le5","turnId":"turn_m8131nlvf0le3","ok":true,"output":"Proposed version 1. The user sees it, and decides. End your turn, and start no task."}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 11, '{"v":1,"id":"m8131nlvf0le6","events":[{"type":"turn.ended","seq":10,"at":1799026725820,"turnId":"turn_m8131nlvf0le3","text":"Took a plan turn"},{"type":"approval.requested","seq":11,"at":1799026725820,"planId":"plan_m8131nlvf0le1","from":"proposed","to":"awaiting_approval","trigger":"request","by":"engine","proposalId":"plan_m8131nlvf0le1","version":1,"state":"awaiting_approval"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (2, 4, '{"v":1,"id":"m8131nlvf0le1","events":[{"type":"input.received","seq":1,"at":1799026725800,"command":{"type":"plan.start","request":"Ship it"}},{"type":"plan.opened","seq":2,"at":1799026725800,"planId":"plan_m8131nlvf0le1","from":null,"to":"draft","trigger":"open","by":"user"},{"type":"message.queued","seq":3,"at":1799026725800,"planning":true},{"type":"goal.set","seq":4,"at":1799026725800,"goalId":"goal_m8131nlvf0le1_2","from":null,"to":"planning","trigger":"set","by":"user","objective":"Ship it","pursuit":"steer","origin":"plan","planId":"plan_m8131nlvf0le1","terms":{"limits":{"goalTurns":50,"stalledTurns":3,"toolCallsPerTurn":500,"turnMs":3600000,"checkMs":600000,"planRepairs":2,"concurrency":1,"leaseMs":10000},"checked":true}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (2, 5, '{"v":1,"id":"m8131nlvf0le3","events":[{"type":"turn.started","seq":5,"at":1799026725817,"turnId":"turn_m8131nlvf0le3","kind":"plan","planId":"plan_m8131nlvf0le1"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (2, 6, '{"v":1,"id":"m8131nlvf0le4","events":[{"type":"usage.spent","seq":6,"at":1799026725818,"workId":"turn_m8131nlvf0le3","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (2, 9, '{"v":1,"id":"m8131nlvf0le5","events":[{"type":"tool.called","seq":7,"at":1799026725818,"callId":"call_m8131nlvf0le5","turnId":"turn_m8131nlvf0le3","name":"plan","input":{"goal":"Ship","tasks":[{"title":"Build"},{"title":"Test"}]},"builtIn":true},{"type":"plan.proposed","seq":8,"at":1799026725818,"planId":"plan_m8131nlvf0le1","from":"draft","to":"proposed","trigger":"propose","by":"agent","proposalId":"plan_m8131nlvf0le1","version":1,"state":"proposed","markdown":"## Goal\n\nShip\n\n## Steps\n\n1. Build\n2. Test","proposal":{"goal":"Ship","tasks":[{"id":"1","title":"Build","description":"","status":"todo","order":0,"dependsOn":[]},{"id":"2","title":"Test","description":"","status":"todo","order":1,"dependsOn":["1"]}],"rules":[],"files":[]}},{"type":"tool.finished","seq":9,"at":1799026725818,"callId":"call_m8131nlvf0le5","turnId":"turn_m8131nlvf0le3","ok":true,"output":"Proposed version 1. The user sees it, and decides. End your turn, and start no task."}]}');
INSERT INTO goalpost.goalpost_commits VALUES (2, 11, '{"v":1,"id":"m8131nlvf0le6","events":[{"type":"turn.ended","seq":10,"at":1799026725820,"turnId":"turn_m8131nlvf0le3","text":"Took a plan turn"},{"type":"approval.requested","seq":11,"at":1799026725820,"planId":"plan_m8131nlvf0le1","from":"proposed","to":"awaiting_approval","trigger":"request","by":"engine","proposalId":"plan_m8131nlvf0le1","version":1,"state":"awaiting_approval"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (2, 12, '{"v":1,"id":"m8131nlvf0le8","events":[{"type":"thread.forked","seq":12,"at":1799026725823,"source":"planned","topVersion":1,"nextTodo":1}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 15, '{"v":1,"id":"m8131nlvf0le9","events":[{"type":"input.received","seq":12,"at":1799026725825,"command":{"type":"plan.run"}},{"type":"approval.decided","seq":13,"at":1799026725825,"planId":"plan_m8131nlvf0le1","from":"awaiting_approval","to":"running","trigger":"approve","by":"user","proposalId":"plan_m8131nlvf0le1","version":1,"state":"running","decision":"approved","terms":{"limits":{"goalTurns":50,"stalledTurns":3,"toolCallsPerTurn":500,"turnMs":3600000,"checkMs":600000,"planRepairs":2,"concurrency":1,"leaseMs":10000},"checked":true}},{"type":"goal.reworded","seq":14,"at":1799026725825,"goalId":"goal_m8131nlvf0le1_2","objective":"Ship"},{"type":"goal.activated","seq":15,"at":1799026725825,"goalId":"goal_m8131nlvf0le1_2","from":"planning","to":"active","trigger":"activate","by":"user"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 17, '{"v":1,"id":"m8131nlvf0lea","events":[{"type":"task.started","seq":16,"at":1799026725826,"taskId":"1","order":0,"from":"todo","to":"doing","trigger":"start","by":"engine"},{"type":"turn.started","seq":17,"at":1799026725826,"turnId":"turn_m8131nlvf0lea","kind":"task","prompt":"Do task 1 of 2, and only that: Build\n\nReport its outcome with the task tool.","planId":"plan_m8131nlvf0le1","taskId":"1","order":0}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 18, '{"v":1,"id":"m8131nlvf0leb","events":[{"type":"usage.spent","seq":18,"at":1799026725826,"workId":"turn_m8131nlvf0lea","account":"plan_m8131nlvf0le1","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 22, '{"v":1,"id":"m8131nlvf0lec","events":[{"type":"turn.ended","seq":19,"at":1799026725827,"turnId":"turn_m8131nlvf0lea","text":"Took a task turn","task":{"status":"done"}},{"type":"task.completed","seq":20,"at":1799026725827,"taskId":"1","order":0,"from":"doing","to":"done","trigger":"report","by":"agent","result":"Took a task turn"},{"type":"task.started","seq":21,"at":1799026725827,"taskId":"2","order":1,"from":"todo","to":"doing","trigger":"start","by":"engine"},{"type":"turn.started","seq":22,"at":1799026725827,"turnId":"turn_m8131nlvf0lec","kind":"task","prompt":"Do task 2 of 2, and only that: Test\n\nReport its outcome with the task tool.","planId":"plan_m8131nlvf0le1","taskId":"2","order":1}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 23, '{"v":1,"id":"m8131nlvf0led","events":[{"type":"usage.spent","seq":23,"at":1799026725827,"workId":"turn_m8131nlvf0lec","account":"plan_m8131nlvf0le1","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 27, '{"v":1,"id":"m8131nlvf0lee","events":[{"type":"turn.ended","seq":24,"at":1799026725828,"turnId":"turn_m8131nlvf0lec","text":"Took a task turn","task":{"status":"done"}},{"type":"task.completed","seq":25,"at":1799026725828,"taskId":"2","order":1,"from":"doing","to":"done","trigger":"report","by":"agent","result":"Took a task turn"},{"type":"plan.checking","seq":26,"at":1799026725828,"planId":"plan_m8131nlvf0le1","from":"running","to":"checking","trigger":"settle","by":"engine"},{"type":"check.started","seq":27,"at":1799026725828,"checkId":"check_m8131nlvf0lee","subject":"plan","subjectId":"plan_m8131nlvf0le1"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (1, 30, '{"v":1,"id":"m8131nlvf0lef","events":[{"type":"check.ended","seq":28,"at":1799026725829,"checkId":"check_m8131nlvf0lee","verdict":{"outcome":"met","reason":"Looks right"}},{"type":"plan.completed","seq":29,"at":1799026725829,"planId":"plan_m8131nlvf0le1","from":"checking","to":"completed","trigger":"verdict","by":"checker","reason":"Looks right"},{"type":"goal.completed","seq":30,"at":1799026725829,"goalId":"goal_m8131nlvf0le1_2","from":"active","to":"completed","trigger":"finish","by":"checker","reason":"Looks right","open":[]}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 2, '{"v":1,"id":"m8131nlvf0leg","events":[{"type":"input.received","seq":1,"at":1799026725830,"command":{"type":"message","text":"Kept \u0000 \ud800"}},{"type":"message.queued","seq":2,"at":1799026725830}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 3, '{"v":1,"id":"m8131nlvf0lei","events":[{"type":"turn.started","seq":3,"at":1799026725831,"turnId":"turn_m8131nlvf0lei","kind":"chat"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 4, '{"v":1,"id":"m8131nlvf0lej","events":[{"type":"usage.spent","seq":4,"at":1799026725831,"workId":"turn_m8131nlvf0lei","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 7, '{"v":1,"id":"m8131nlvf0lek","events":[{"type":"tool.called","seq":5,"at":1799026725832,"callId":"call_m8131nlvf0lek","turnId":"turn_m8131nlvf0lei","name":"todo","input":{"todos":[{"title":"Kept \u0000 �"}]},"builtIn":true},{"type":"todos.changed","seq":6,"at":1799026725832,"changes":[{"id":"1","title":"Kept \u0000 �","from":null,"to":"todo"}],"removed":[],"by":"agent"},{"type":"tool.finished","seq":7,"at":1799026725832,"callId":"call_m8131nlvf0lek","turnId":"turn_m8131nlvf0lei","ok":true,"output":"Added [1] Kept � (todo)\nOpen (1 of 1):\n- [1] Kept � (todo)"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 8, '{"v":1,"id":"m8131nlvf0lel","events":[{"type":"turn.ended","seq":8,"at":1799026725832,"turnId":"turn_m8131nlvf0lei","text":"Took a chat turn"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 10, '{"v":1,"id":"m8131nlvf0lem","events":[{"type":"input.received","seq":9,"at":1799026725833,"command":{"type":"message","text":"Abandoned"}},{"type":"message.queued","seq":10,"at":1799026725833}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 11, '{"v":1,"id":"m8131nlvf0len","events":[{"type":"turn.started","seq":11,"at":1799026725834,"turnId":"turn_m8131nlvf0len","kind":"chat"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 12, '{"v":1,"id":"m8131nlvf0leo","events":[{"type":"usage.spent","seq":12,"at":1799026725834,"workId":"turn_m8131nlvf0len","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 15, '{"v":1,"id":"m8131nlvf0lep","events":[{"type":"tool.called","seq":13,"at":1799026725835,"callId":"call_m8131nlvf0lep","turnId":"turn_m8131nlvf0len","name":"todo","input":{"todos":[{"title":"Abandoned"}]},"builtIn":true},{"type":"todos.changed","seq":14,"at":1799026725835,"changes":[{"id":"2","title":"Abandoned","from":null,"to":"todo"}],"removed":[],"by":"agent"},{"type":"tool.finished","seq":15,"at":1799026725835,"callId":"call_m8131nlvf0lep","turnId":"turn_m8131nlvf0len","ok":true,"output":"Added [2] Abandoned (todo)\nOpen (2 of 2):\n- [1] Kept � (todo)\n- [2] Abandoned (todo)"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 16, '{"v":1,"id":"m8131nlvf0leq","events":[{"type":"turn.ended","seq":16,"at":1799026725835,"turnId":"turn_m8131nlvf0len","text":"Took a chat turn"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (3, 18, '{"v":1,"id":"m8131nlvf0ler","events":[{"type":"input.received","seq":17,"at":1799026725837,"command":{"type":"rewind","to":8}},{"type":"thread.rewound","seq":18,"at":1799026725837,"target":8,"topVersion":0,"nextTodo":3}]}');
INSERT INTO goalpost.goalpost_commits VALUES (4, 2, '{"v":1,"id":"m8131nlvf0les","events":[{"type":"input.received","seq":1,"at":1799026725838,"command":{"type":"goal.set","text":"Wait a second"}},{"type":"goal.set","seq":2,"at":1799026725838,"goalId":"goal_m8131nlvf0les","from":null,"to":"active","trigger":"set","by":"user","objective":"Wait a second","pursuit":"drive","origin":"user","terms":{"limits":{"goalTurns":50,"stalledTurns":3,"toolCallsPerTurn":500,"turnMs":3600000,"checkMs":600000,"planRepairs":2,"concurrency":1,"leaseMs":10000},"checked":true}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (4, 4, '{"v":1,"id":"m8131nlvf0lev","events":[{"type":"usage.spent","seq":4,"at":1799026725839,"workId":"turn_m8131nlvf0leu","account":"goal_m8131nlvf0les","usage":{"input_tokens":10,"output_tokens":5}}]}');
INSERT INTO goalpost.goalpost_commits VALUES (4, 7, '{"v":1,"id":"m8131nlvf0lew","events":[{"type":"tool.called","seq":5,"at":1799026725840,"callId":"call_m8131nlvf0lew","turnId":"turn_m8131nlvf0leu","name":"wait","input":{"seconds":1},"builtIn":true},{"type":"goal.waiting","seq":6,"at":1799026725840,"goalId":"goal_m8131nlvf0les","waiting":{"until":1799026726840}},{"type":"tool.finished","seq":7,"at":1799026725840,"callId":"call_m8131nlvf0lew","turnId":"turn_m8131nlvf0leu","ok":true,"output":"Your turn is over. Waiting for 2027-01-04T01:38:46.840Z."}]}');
INSERT INTO goalpost.goalpost_commits VALUES (4, 8, '{"v":1,"id":"m8131nlvf0lex","events":[{"type":"turn.ended","seq":8,"at":1799026725840,"turnId":"turn_m8131nlvf0leu","text":"Took a goal turn"}]}');
INSERT INTO goalpost.goalpost_commits VALUES (4, 3, '{"v":1,"id":"m8131nlvf0leu","events":[{"type":"turn.started","seq":3,"at":1799026725838,"turnId":"turn_m8131nlvf0leu","kind":"goal","opening":true,"goalId":"goal_m8131nlvf0les"}]}');
INSERT INTO goalpost.goalpost_format VALUES (1);
INSERT INTO goalpost.goalpost_threads OVERRIDING SYSTEM VALUE VALUES (2, 'proposed', 'm8131nlvf0le7', 12, 1799026725823, NULL, NULL, 0);
INSERT INTO goalpost.goalpost_threads OVERRIDING SYSTEM VALUE VALUES (1, 'planned', 'm8131nlvf0le2', 30, 1799026725829, NULL, NULL, 0);
INSERT INTO goalpost.goalpost_threads OVERRIDING SYSTEM VALUE VALUES (3, 'rewound \0000\005c/\d800語', 'm8131nlvf0leh', 18, 1799026725837, NULL, NULL, 0);
INSERT INTO goalpost.goalpost_threads OVERRIDING SYSTEM VALUE VALUES (4, 'waiting', 'm8131nlvf0let', 8, 1799026725840, 1799026726840, NULL, 0);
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
