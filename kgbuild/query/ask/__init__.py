"""Questions in English.

`tokens` tags a question's words. The rules of `topics`, `quantities` and `phrases` fold them into conditions,
`logic` joins those, `cypher` writes their query, and `evidence` picks a paper's sentence. `answer` runs all.
"""
