"""A package for each thing that a user does.

They sit one level down so that a package never takes the name of a public function,
such as `promptdial.run`.
"""
