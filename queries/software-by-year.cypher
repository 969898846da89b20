// How many papers of each year used a library or program, beside all papers of that year.
// $software: software -- such as pytorch
MATCH (p:Paper)
OPTIONAL MATCH (p)-[:USES_SOFTWARE]->(t:Software {id: $software})
RETURN p.year AS year, count(t.id) AS papers, count(*) AS all_papers
ORDER BY coalesce(year, 0)
