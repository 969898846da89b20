// Papers that ran on an accelerator and leave out its model, count or memory, or the time it took.
MATCH (p:Paper)-[:RAN_ON]->(s:Setup)
WHERE s.kind <> 'cpu'
OPTIONAL MATCH (s)-[:OF_DEVICE]->(h:Hardware)
WITH p, count(h.id) > 0 AS has_model, count(s.count) > 0 AS has_count, count(s.memory_gb) > 0 AS has_memory
WHERE NOT (has_model AND has_count AND has_memory AND p.reports_time)
RETURN p.id AS id, p.title AS title, p.year AS year, has_model, has_count, has_memory, p.reports_time AS has_time
ORDER BY id
