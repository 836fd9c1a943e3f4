"""Statistics as pure functions of arrays, knowing nothing of studies or files.

Scores are in points, from 0 to 100, and NaN is a missing score. Comments give an
array's shape as its axes, such as [people, items]. There `...` stands for any leading
axes, which usually hold a block of shuffles.
"""
