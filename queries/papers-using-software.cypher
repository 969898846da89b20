// Papers that used a library or program, each with its sentence.
// $software: software -- such as sklearn
// $version: text = null -- 2.1 also finds 2.1.0
MATCH (p:Paper)-[u:USES_SOFTWARE]->(t:Software {id: $software})
WHERE (u.version + '.') STARTS WITH (coalesce($version, '') + '.') OR $version IS NULL
OPTIONAL MATCH (p)-[:HAS_EVIDENCE]->(e:Evidence {rank: 1})-[:SUPPORTS]->(:Software {id: $software})
RETURN p.id AS id, p.title AS title, p.year AS year, p.source AS source,
       t.name AS software, u.version AS version, e.text AS evidence, e.page AS page
ORDER BY id
