// The set-ups with the most devices, each with its sentence. A TPU's count may be of cores.
// $limit: integer = 20 -- the most rows to give
MATCH (s:Setup)
WHERE s.count IS NOT NULL
WITH s ORDER BY s.count DESC, s.id LIMIT $limit
MATCH (p:Paper)-[:RAN_ON]->(s)
OPTIONAL MATCH (s)-[:OF_DEVICE]->(h:Hardware)
OPTIONAL MATCH (s)<-[:SUPPORTS]-(e:Evidence {rank: 1})
RETURN p.id AS id, p.title AS title, p.year AS year, h.name AS device, s.kind AS kind,
       s.count AS count, s.count_unit AS count_unit, s.memory_gb AS memory_gb,
       e.text AS evidence, e.page AS page
ORDER BY s.count DESC, s.id
