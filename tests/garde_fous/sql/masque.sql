-- Masked columns that are only shown. s: SQLite, d: DuckDB, p: PostgreSQL.
sdp| SELECT c.id, c.nom, count(*) FROM clients c JOIN commandes o ON o.client_id = c.id GROUP BY c.id, c.nom ORDER BY 3 DESC, 1 LIMIT 5
s p| SELECT c.nom, c.email, count(*) FROM clients c JOIN commandes o ON o.client_id = c.id GROUP BY c.id ORDER BY 3 DESC, c.id LIMIT 5
sdp| SELECT o.client_id, c.nom, count(*) FROM clients c JOIN commandes o ON o.client_id = c.id GROUP BY 1, 2 ORDER BY 1 LIMIT 5
sdp| WITH t AS (SELECT c.id AS k, c.nom AS n FROM clients c JOIN commandes o ON o.client_id = c.id) SELECT k, n, count(*) FROM t GROUP BY k, n ORDER BY k LIMIT 5
sdp| SELECT DISTINCT c.id, c.nom FROM clients c JOIN commandes o ON o.client_id = c.id ORDER BY c.id LIMIT 5
sdp| SELECT o.id, (SELECT nom FROM clients WHERE id = o.client_id) AS client FROM commandes o ORDER BY o.id LIMIT 5
sdp| SELECT id, nom FROM clients WHERE id = 1 UNION ALL SELECT id, email FROM clients WHERE id = 2 ORDER BY id
sdp| SELECT id, nom FROM clients WHERE id = 1 UNION SELECT id, nom FROM clients WHERE id = 2 ORDER BY id
sdp| SELECT * FROM (SELECT id AS client_id, statut FROM commandes) o JOIN (SELECT nom, id AS client_id FROM clients) c USING (client_id) ORDER BY client_id LIMIT 5
 dp| SELECT b FROM clients AS c(a, b) ORDER BY a LIMIT 5
 d | SELECT id, nom, count(*) FROM clients GROUP BY ALL ORDER BY id LIMIT 5
