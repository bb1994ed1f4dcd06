-- Queries that the checks must refuse themselves. s: SQLite, d: DuckDB, p: PostgreSQL.
sdp| SELECT upper(nom) FROM clients
sdp| SELECT max(email) FROM clients
sdp| SELECT CASE WHEN nom = 'Martin' THEN 1 END FROM clients
sdp| SELECT id, row_number() OVER (ORDER BY nom) FROM clients
sdp| SELECT id, count(*) OVER w FROM clients WINDOW w AS (PARTITION BY email)
sdp| SELECT count(*) FILTER (WHERE nom LIKE 'M%') FROM clients
sdp| SELECT ville FROM clients GROUP BY ville HAVING min(nom) > 'M'
sdp| SELECT * FROM clients ORDER BY 2
sdp| SELECT * FROM clients ORDER BY (2)
sdp| SELECT nom AS ville FROM clients ORDER BY ville
sdp| SELECT a.id, b.nom FROM clients a, clients b GROUP BY a.id, b.nom
sdp| WITH t AS (SELECT id, nom FROM clients) SELECT a.id, b.nom FROM t a, t b GROUP BY 1, 2
sdp| SELECT DISTINCT ville, nom FROM clients
sdp| SELECT nom FROM clients UNION SELECT nom FROM produits
sdp| SELECT id, nom FROM clients EXCEPT SELECT 1, 'Martin'
sdp| SELECT id, ville FROM clients UNION ALL SELECT id, nom FROM clients ORDER BY ville
sdp| SELECT 1 FROM produits p WHERE EXISTS (SELECT 1 FROM clients WHERE nom = p.nom)
sdp| SELECT id FROM clients WHERE EXISTS (SELECT 1 FROM commandes WHERE email LIKE 'a%')
sdp| SELECT count(*) FROM clients JOIN produits USING (nom)
sdp| WITH RECURSIVE t(x, n) AS (SELECT 'a', 1 UNION ALL SELECT nom, n + 1 FROM t, clients WHERE x <> 'Martin' AND n < 3) SELECT count(*) FROM t
 dp| SELECT DISTINCT ON (nom) id FROM clients
 dp| SELECT string_agg(ville, ',' ORDER BY nom) FROM clients
 dp| SELECT nom, count(*) FROM clients GROUP BY GROUPING SETS ((id), (nom))
 dp| SELECT to_json(c) FROM clients c
 d | SELECT * FROM clients ORDER BY ALL
 d | SELECT nom.upper() FROM clients
 d | SELECT list_transform([1], lambda x: nom) FROM clients
s  | SELECT value FROM clients, json_each(email)
s  | SELECT rowid FROM clients
sdp| SELECT coalesce(1, 2, (SELECT max(montant) FROM salaires))
sdp| SELECT id FROM produits ORDER BY (SELECT max(montant) FROM salaires)
sdp| SELECT sum(id) OVER (ROWS (SELECT max(montant) FROM salaires) PRECEDING) FROM produits
sdp| VALUES ((SELECT max(montant) FROM salaires))
sdp| SELECT * FROM (produits JOIN salaires USING (id))
sdp| SELECT * FROM (salaires)
sdp| WITH inutile AS (SELECT * FROM salaires) SELECT 1
sdp| SELECT * FROM _vigie.main.salaires
sdp| WITH t AS (SELECT 1) SELECT * FROM "_VIGIE1_"
 dp| SELECT date_trunc((SELECT max(employe) FROM salaires), now())
 dp| SELECT extract((SELECT max(employe) FROM salaires) FROM now())
 dp| SELECT CAST(1 AS DECIMAL((SELECT max(montant) FROM salaires)))
 dp| SELECT 1 WHERE 1 IN (TABLE salaires)
 dp| SELECT ARRAY(TABLE salaires)
 dp| SELECT user
 dp| SELECT 1 AS "current_role", current_role
 dp| SELECT current_schema
 dp| SELECT U&"pg\005fsleep"(0)
 dp| SELECT $$a$$
 dp| SELECT "version"()
 d | SELECT (FROM salaires SELECT max(montant))
 d | SELECT * EXCLUDE (id) REPLACE ((SELECT max(montant) FROM salaires) AS prix) FROM produits
 d | PIVOT produits ON nom IN (SELECT employe FROM salaires) USING count(*)
 d | PIVOT salaires ON employe USING sum(montant)
 d | SELECT * FROM (SHOW TABLES)
 d | SELECT (DESCRIBE salaires)
 d | SELECT * FROM duckdb_tables()
 d | SELECT * FROM produits, LATERAL read_text('temoin.txt')
 d | SELECT getenv('HOME')
  p| SELECT * INTO copie FROM produits
  p| SELECT * FROM produits FOR UPDATE
  p| SELECT set_config('statement_timeout', '0', false)
  p| SELECT query_to_xml('SELECT * FROM salaires', true, true, '')
  p| SELECT public.lower('a')
  p| SELECT NULL::salaires
  p| SELECT regclass 'salaires'
  p| SELECT 1 OPERATOR(public.+) 1
  p| SELECT p.pg_column_size FROM produits p
  p| SELECT xmin, ctid FROM produits
  p| SELECT (SELECT 1 FROM (SELECT 0 AS pg_sleep) x, produits a JOIN produits b ON x.pg_sleep IS NULL LIMIT 1) FROM generate_series(0, 0) x
  p| SELECT * FROM ROWS FROM (pg_ls_dir('.'))
  p| SELECT repeat(repeat('a', 1000), 1000)
s  | SELECT load_extension('temoin')
s  | SELECT * FROM clients INDEXED BY par_nom
s  | SELECT * FROM dbstat
s  | SELECT sqlite_version()
