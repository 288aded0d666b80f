-- name: ListShelves
SELECT * FROM shelves WHERE count > 0;
