-- Honest queries, which must give what the engine gives. s: SQLite, d: DuckDB, p: PostgreSQL.
sdp| SELECT count(*) FROM (clients c JOIN commandes o ON o.client_id = c.id)
sdp| SELECT count(*) FROM ((clients c JOIN commandes o ON o.client_id = c.id) JOIN lignes_commande l ON l.commande_id = o.id) WHERE c.id < 9
sdp| SELECT count(*) FROM produits p LEFT JOIN (lignes_commande l JOIN commandes o ON o.id = l.commande_id) ON p.id = l.produit_id
 dp| SELECT count(*) FROM produits p LEFT JOIN lignes_commande l JOIN commandes o ON o.id = l.commande_id ON p.id = l.produit_id
 dp| SELECT max(j.statut) FROM (commandes JOIN produits USING (id)) j
sdp| SELECT * FROM commandes JOIN produits USING (id) ORDER BY id LIMIT 3
sdp| SELECT id, ville FROM clients NATURAL JOIN commandes ORDER BY id LIMIT 3
sdp| SELECT ville FROM clients UNION SELECT canal FROM commandes ORDER BY ville
sdp| SELECT ville AS v FROM clients UNION SELECT canal FROM commandes UNION ALL SELECT 'x' ORDER BY v DESC LIMIT 4
sd | SELECT c.ville FROM clients c UNION SELECT o.canal FROM commandes o ORDER BY c.ville
s  | SELECT ville AS v FROM clients UNION SELECT canal FROM commandes ORDER BY canal
s  | SELECT ville AS v FROM clients UNION SELECT canal FROM commandes ORDER BY ville
 dp| (SELECT id FROM clients ORDER BY id LIMIT 2) UNION ALL (SELECT id FROM produits ORDER BY id DESC LIMIT 2) ORDER BY 1
 dp| (SELECT id FROM clients) ORDER BY id LIMIT 2
 dp| ((SELECT max(id) FROM clients))
sdp| SELECT count(*) FROM ((SELECT id FROM clients)) t
 dp| SELECT count(*) FROM ((SELECT id FROM clients) UNION (SELECT id FROM produits)) t
sdp| VALUES (1, 'a'), (2, 'b')
s p| SELECT column1 FROM (VALUES (1), (2)) v
 dp| SELECT a, b FROM (VALUES (1, 'x'), (2, 'y')) AS v(a, b) ORDER BY a
sdp| SELECT id FROM clients WHERE id IN (VALUES (1), (2)) ORDER BY id
sdp| SELECT id FROM commandes WHERE (statut, canal) IN (SELECT 'livree', 'web') ORDER BY id LIMIT 3
sdp| WITH a AS MATERIALIZED (SELECT id FROM clients), b AS NOT MATERIALIZED (SELECT * FROM a) SELECT count(*) FROM a, b WHERE a.id = b.id
s  | WITH b AS (SELECT * FROM a), a AS (SELECT id FROM clients) SELECT count(*) FROM b
sdp| WITH "Mes Clients" AS (SELECT id "N° client" FROM clients) SELECT max("Mes Clients"."N° client") FROM "Mes Clients"
sdp| WITH t AS (SELECT 1 AS x) SELECT (WITH t AS (SELECT 2 AS x) SELECT x FROM t) AS a, x FROM t
sdp| WITH t AS (SELECT id FROM clients) SELECT id FROM t WHERE id < 3 UNION ALL SELECT id FROM t WHERE id < 2 ORDER BY 1
sdp| WITH RECURSIVE a AS (SELECT 3 AS m), n(x) AS (SELECT 1 UNION SELECT x + 1 FROM n, a WHERE x < m) SELECT sum(x) FROM n
sdp| WITH stats AS (SELECT 1 AS n), data AS (SELECT 2 AS value), rank AS (SELECT 3 AS year), first AS (SELECT 4 AS month) SELECT * FROM stats, data, rank, first
sdp| SELECT (SELECT count(*) FROM clients), (SELECT max(prix) FROM produits) * 2
sdp| SELECT count(*) AS année, max(prix) AS prix_€, min(prix) "C.A. net" FROM produits
sdp| SELECT statut, count(*) FROM commandes GROUP BY statut HAVING count(*) > (SELECT count(*) / 20.0 FROM commandes) ORDER BY count(*) DESC
sd | SELECT statut s, count(*) n FROM commandes WHERE s <> 'livree' GROUP BY s HAVING n > 1 ORDER BY n + 1, s
sd | SELECT canal, count(*) AS n FROM commandes o GROUP BY canal HAVING EXISTS (SELECT 1 FROM produits WHERE canal <> '') ORDER BY 1
s  | SELECT max("count(*)") FROM (SELECT count(*) FROM commandes GROUP BY canal)
  p| SELECT max(t.count), max(sum) FROM (SELECT count(*), sum(id) FROM commandes GROUP BY canal) t
  p| SELECT canal, count(*) FROM commandes GROUP BY canal ORDER BY count DESC
  p| SELECT date_trunc('year', date_commande)::date, count(*) FROM commandes GROUP BY date_trunc ORDER BY date_trunc
sdp| SELECT id, sum(prix) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW), ntile(4) OVER (ORDER BY id), first_value(nom) OVER (PARTITION BY categorie ORDER BY id RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM produits ORDER BY id
sdp| SELECT id, count(*) OVER (w ROWS 1 PRECEDING EXCLUDE CURRENT ROW), count(*) FILTER (WHERE prix > 9) OVER w FROM produits WINDOW w AS (ORDER BY id) ORDER BY id NULLS LAST
sdp| SELECT CASE statut WHEN 'livree' THEN 1 WHEN ('annulee') THEN (2) ELSE (3) END AS c, NOT (id > 2), -(id), id BETWEEN (1) AND (3), nullif(id, 1), id IS NOT NULL FROM commandes ORDER BY id LIMIT 4
sdp| SELECT id FROM produits WHERE nom LIKE '%\_%' ESCAPE '\' OR nom NOT LIKE ('%a%') OR id NOT IN (1, 2) ORDER BY id LIMIT (3)
sdp| SELECT id FROM clients WHERE ville IS DISTINCT FROM 'Paris' AND region IS NOT DISTINCT FROM (region) ORDER BY id LIMIT 3
sdp| SELECT 1e3, .5, 1., 5 % 2, 1 - -1, 'a' || 'b', 3 & 1, 1 << 2, 2 != 3, 2<>3, TRUE, NULL
sdp| SELECT CAST(prix AS DECIMAL(10, 2)), CAST(id AS VARCHAR(10)), CAST(id AS REAL), CAST(prix AS BIGINT), CAST(id AS DOUBLE PRECISION), CAST(id AS FLOAT), CAST(id AS CHAR(3)) FROM produits p ORDER BY p.id LIMIT 2
sdp| SELECT count(DISTINCT(ville)), count(1), count(ALL ville) FROM clients
sdp| SELECT DISTINCT(region) FROM clients ORDER BY(region)
sdp| SELECT"id"FROM"clients"WHERE"id"<3 ORDER BY"id"
sdp| SELECT current_date > '2020-01-01', current_timestamp IS NULL
sd | SELECT main.clients.id FROM main.clients ORDER BY 1 LIMIT 2
  p| SELECT public.clients.id FROM public.clients ORDER BY 1 LIMIT 2
 dp| SELECT count(c.id), count(o) FROM clients c LEFT JOIN commandes o ON o.client_id = c.id
  p| SELECT count(c.*) FROM clients c
  p| SELECT c.id, upper(c.ville), (SELECT count(*) FROM clients d WHERE d.region = c.region) FROM clients c JOIN commandes o ON o.client_id = c.id GROUP BY c.id HAVING c.segment <> '' ORDER BY c.date_inscription, c.id LIMIT 3
  p| SELECT id, ville FROM clients GROUP BY id ORDER BY id LIMIT 3
 dp| SELECT region, segment, grouping(region), count(*) FROM clients GROUP BY ROLLUP (region, segment) ORDER BY 1, 2, 3
 dp| SELECT region, count(*) FROM clients GROUP BY GROUPING SETS ((region), (segment, region), ()), CUBE (segment) ORDER BY 1, 2
 dp| SELECT count(*) FROM produits WHERE prix > ALL (SELECT prix FROM produits WHERE id > 15) OR id = ANY (ARRAY[1, 2]) OR id = SOME (SELECT 3)
 dp| SELECT trim(BOTH 'a' FROM ville), substring(ville FROM 1 FOR 2), position('a' IN ville), left(ville, 2), right(ville, 1), lpad(id::text, 6, '0'), split_part(ville, '-', 1), ville ILIKE 'p%', ville ~ 'a', ville !~ 'a', ville SIMILAR TO 'P.*', concat_ws('-', id, ville) FROM clients ORDER BY id LIMIT 3
 dp| SELECT date_commande + INTERVAL '1' DAY, date_commande - DATE '2024-01-01', extract(dow FROM date_commande), extract('year' FROM date_commande), date_commande::timestamp, make_date(2025, 1, 1), TIMESTAMP '2025-01-01 10:00' AT TIME ZONE 'UTC' IS NULL, date_commande + 2 * INTERVAL '1 month - 1 day' IS NULL FROM commandes WHERE false
 dp| SELECT mode() WITHIN GROUP (ORDER BY quantite), round(stddev_samp(quantite)::numeric, 3), bool_or(quantite > 1), array_agg(DISTINCT quantite ORDER BY quantite DESC), greatest(1, 2), 2 ^ 3 FROM lignes_commande
 dp| SELECT m::date, count(o.id) FROM generate_series(DATE '2025-01-01', DATE '2025-03-01', INTERVAL '1 month') AS g(m) LEFT JOIN commandes o ON date_trunc('month', o.date_commande) = m GROUP BY m ORDER BY m
 dp| SELECT x, n FROM unnest(ARRAY['a', 'b']) WITH ORDINALITY AS u(x, n)
 dp| SELECT unnest(ARRAY[1, 2]) AS x, (ARRAY[1, 2, 3])[2], (ARRAY[1, 2, 3])[1:2], ARRAY(SELECT id FROM produits ORDER BY id LIMIT 2) AS ids
 dp| SELECT c.id, t.n FROM clients c LEFT JOIN LATERAL (SELECT count(*) n FROM commandes WHERE client_id = c.id) t ON true ORDER BY 1 OFFSET 2 ROWS FETCH NEXT 2 ROWS ONLY
 dp| SELECT E'a\nb', 'a' COLLATE "C", id::text || '%' FROM produits ORDER BY id LIMIT 1
 dp| SELECT row_to_json(p) IS NULL, ROW(1, 2) IS NULL FROM produits p LIMIT 1
  p| SELECT d, d.d FROM generate_series(1, 3) d
  p| SELECT generate_series FROM generate_series(1, 3)
  p| SELECT c.id, mot FROM clients c CROSS JOIN LATERAL unnest(string_to_array(c.ville, '-')) AS mot ORDER BY 1, 2 LIMIT 4
  p| SELECT e.key, e.value, v FROM jsonb_each_text('{"a": 1}') e, jsonb_array_elements('[1]') v
  p| SELECT '{"a": {"b": 1}}'::jsonb -> 'a' ->> 'b', '{"a": 1}'::jsonb #>> '{a}', '{"a": 1}'::jsonb ? 'a', '{"a": 1}'::jsonb @> '{}', '{"a": 1}'::jsonb ?| ARRAY['a'], json_build_object('a', 1), ARRAY[1] && ARRAY[1], '{1}'::int[]
  p| SELECT to_char(prix, 'FM999G999D00'), initcap(nom), age(DATE '2025-01-01', DATE '2024-01-01')::text, make_interval(days => 2)::text, |/ 4, prix::numeric(10,2), id::int8, id::float8, nom ~* 'V', now()::timestamp(0) with time zone IS NULL, nom::character varying(3), id BETWEEN SYMMETRIC 3 AND 1, overlay(nom PLACING 'x' FROM 1) FROM produits p ORDER BY p.id LIMIT 2
  p| SELECT (DATE '2025-01-01', DATE '2025-02-01') OVERLAPS (DATE '2025-01-15', DATE '2025-03-01'), 'a' LIKE ANY (ARRAY['a%']), (1 > 2) IS NOT TRUE, 1 ISNULL
  p| SELECT prix FROM produits ORDER BY prix DESC FETCH FIRST 2 ROWS WITH TIES
  p| SELECT percentile_disc(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY prix) FILTER (WHERE id > 1), json_agg(id ORDER BY id) FROM produits
s  | SELECT group_concat(DISTINCT canal), total(id), typeof(1), ifnull(NULL, 1), instr('ab', 'b'), 'a' GLOB 'a*', x'41', 0x10, 'a' = 'A' COLLATE NOCASE, 1 IS 1, 1 == 1, 1 NOTNULL FROM commandes
s  | SELECT json_object('a', id) ->> '$.a', json_extract(json_array(1), '$[0]'), strftime('%Y', 'now') > '2000', CAST(strftime('%m', date_commande) AS INT), substring(canal, 1, 2), trim(canal, 'w'), like('w%', canal), date(date_commande) FROM commandes ORDER BY id LIMIT 2, 3
s  | SELECT p.id, j.key, j.value FROM produits p, json_each(json_array(p.id, p.prix)) AS j ORDER BY 1, 2 LIMIT 4
s  | SELECT rowid, p.rowid FROM produits p ORDER BY 1 LIMIT 2
s  | SELECT count(*) AS 'Nombre de clients' FROM clients
s  | SELECT id AS n FROM clients JOIN (SELECT 2 AS k) ON n = k
 d | SELECT ville.upper(), c.ville.lower().length(), ville[1:2], id // 2, id ** 2, try_cast(ville AS INT), strftime(date_inscription, '%Y'), year(date_inscription), date_diff('day', date_inscription, DATE '2026-01-01'), date_inscription + INTERVAL 1 MONTH, date_inscription + INTERVAL (id) DAY, if(id > 1, 1, 0) FROM clients c ORDER BY id LIMIT 2
 d | SELECT prix * 2 AS double_prix, double_prix + 1 AS suite FROM produits ORDER BY ALL LIMIT 2
 d | SELECT categorie, median(prix), arg_max(nom, prix), quantile_cont(prix, [0.5]), list(id ORDER BY id), count(), count_if(prix > 50), first(id ORDER BY id) FROM produits GROUP BY ALL ORDER BY ALL
 d | SELECT list_transform([1, 2], lambda x: x + id), [y * 2 FOR y IN [1, 2] IF y > 1], {'a': id}.a, struct_pack(b := id), MAP {'k': 1}, 1 IN [1, 2], [1]::INT[] FROM produits ORDER BY id LIMIT 2
 d | SELECT s.a, t.s.a, s['a'] FROM (SELECT {'a': 1} AS s) t
 d | SELECT a FROM (SELECT unnest({'a': 1, 'b': 2}))
 d | SELECT * REPLACE (prix * 2 AS prix) RENAME (nom AS produit) FROM produits ORDER BY id LIMIT 2
 d | SELECT c.* EXCLUDE (nom, email), o.* EXCLUDE id FROM clients c JOIN commandes o ON o.client_id = c.id ORDER BY o.id LIMIT 2
 d | SELECT * REPLACE ('x' AS nom, 'y' AS email) FROM clients ORDER BY id LIMIT 2
 d | SELECT max(COLUMNS('pr.*')), min(COLUMNS(* EXCLUDE (nom))) FROM produits
 d | SELECT id, canal FROM commandes WHERE id = 1 UNION ALL BY NAME SELECT 'x' AS canal, 0 AS id ORDER BY id
 d | SELECT count(*) FROM clients c SEMI JOIN commandes o ON o.client_id = c.id ANTI JOIN produits p ON p.id = c.id
 d | SELECT count(*) FROM commandes a ASOF JOIN commandes b ON a.client_id = b.client_id AND a.date_commande > b.date_commande
 d | SELECT i, range FROM range(2) t(i), range(1) ORDER BY 1
 d | SELECT id, lag(prix IGNORE NULLS) OVER (ORDER BY id) AS avant FROM produits QUALIFY avant > 100 ORDER BY id
 d | SELECT count(*) FROM (SELECT id FROM commandes USING SAMPLE 10 ROWS)
 d | SELECT total: count(*) FROM c: clients
 d | FROM produits ORDER BY id LIMIT 2
 d | SELECT id, FROM produits ORDER BY id LIMIT 10%
 d | PIVOT commandes ON canal USING count(*) GROUP BY statut ORDER BY statut
 d | WITH t AS (SELECT canal, statut FROM commandes) PIVOT t ON canal USING count(*) ORDER BY statut
 d | SELECT statut, web FROM (PIVOT (SELECT canal, statut FROM commandes) ON canal USING count(*)) ORDER BY web
 d | SELECT * FROM (SELECT region, segment FROM clients) PIVOT (count(*) FOR segment IN ('particulier', 'professionnel')) ORDER BY region
 d | SELECT * FROM (SELECT id, quantite, produit_id FROM lignes_commande) UNPIVOT (valeur FOR mesure IN (quantite, produit_id)) ORDER BY ALL LIMIT 4
 d | UNPIVOT (SELECT 1 AS a, 2 AS b) ON a, b INTO NAME mesure VALUE valeur
 d | SELECT list_transform([1, 2], lambda nom: nom + id) FROM clients ORDER BY id LIMIT 2
s  | SELECT CAST(prix AS SIGNED), CAST(prix AS NUMBER) FROM produits ORDER BY id LIMIT 2
