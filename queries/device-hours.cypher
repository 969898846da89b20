// The device-hours reported on each device, over the set-ups that have a time of their own.
MATCH (p:Paper)-[:RAN_ON]->(s:Setup)
WHERE s.device_hours IS NOT NULL
OPTIONAL MATCH (s)-[:OF_DEVICE]->(h:Hardware)
RETURN h.name AS device, s.kind AS kind, s.count_unit AS count_unit,
       round(sum(s.device_hours), 2) AS device_hours, count(DISTINCT p.id) AS papers
ORDER BY device_hours DESC, coalesce(device, ''), kind, count_unit
