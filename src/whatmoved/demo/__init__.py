"""A generated street with known answers."""

from whatmoved.demo.answers import checks as checks
from whatmoved.demo.filming import film as film
