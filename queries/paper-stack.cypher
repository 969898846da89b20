// Everything that one paper ran on and used, each with its sentence.
// $paper: paper -- its id, DOI, title or file name
MATCH (p:Paper {id: $paper})-[u:RAN_ON|USES_SOFTWARE|USES_PLATFORM]->(x)
OPTIONAL MATCH (x)-[:OF_DEVICE]->(h:Hardware)
OPTIONAL MATCH (p)-[:USES_PLATFORM]->(c:Platform {id: x.id})
OPTIONAL MATCH (p)-[:HAS_EVIDENCE]->(e:Evidence {rank: 1})-[:SUPPORTS]->(x)
RETURN CASE WHEN x.name IS NULL THEN 'hardware' WHEN x = c THEN 'platform' ELSE 'software' END AS fact,
       coalesce(h.name, x.name) AS name, x.kind AS kind, u.version AS version,
       x.count AS count, x.count_unit AS count_unit, x.memory_gb AS memory_gb, x.hours AS hours,
       e.text AS evidence, e.page AS page
ORDER BY fact, x.id
