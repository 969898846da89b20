// Papers that ran on a device: one row for each set-up, with its sentence.
// $device: device -- such as a100
// $memory_gb: number = null -- the memory of one device
// $min_count: integer = null -- the fewest devices in the set-up
MATCH (p:Paper)-[:RAN_ON]->(s:Setup)-[:OF_DEVICE]->(h:Hardware {id: $device})
WHERE (s.memory_gb = $memory_gb OR $memory_gb IS NULL)
  AND (s.count >= $min_count OR $min_count IS NULL)
OPTIONAL MATCH (s)<-[:SUPPORTS]-(e:Evidence {rank: 1})
RETURN p.id AS id, p.title AS title, p.year AS year, p.source AS source,
       h.name AS device, s.count AS count, s.count_unit AS count_unit, s.memory_gb AS memory_gb,
       e.text AS evidence, e.page AS page
ORDER BY p.id, s.id
