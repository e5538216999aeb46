"""Question 6. Écrivez ici vos tests de `partie_stable`, par exemple avec `assert`.

Write your tests of `partie_stable` here, for example with `assert`.
"""

from partie import partie_stable
