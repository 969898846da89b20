// Papers that name a device but did not run on it, each with its sentence.
// $device: device -- such as v100
MATCH (p:Paper)-[:MENTIONS]->(h:Hardware {id: $device})
OPTIONAL MATCH (p)-[:HAS_EVIDENCE]->(e:Evidence {rank: 1})-[:SUPPORTS]->(:Hardware {id: $device})
RETURN p.id AS id, p.title AS title, p.year AS year, p.source AS source,
       h.name AS device, e.text AS evidence, e.page AS page
ORDER BY id
