-- An argument's key starts with "debug." in one format and "args." in the other.
create view detail as
select slice.id, slice.name, substr(key, instr(key, '.') + 1) as key, display_value as value
from slice join args using (arg_set_id);

select ifnull(sum(value), 0) || ' errors, ' || (select count(*) from slice where dur < 0) ||
       ' unfinished slices'
from stats where severity != 'info' or name like 'misplaced%';
