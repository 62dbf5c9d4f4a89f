-- An argument's key starts with "debug." in one format and "args." in the other.
create view detail as
select slice.id, slice.name, substr(key, instr(key, '.') + 1) as key, display_value as value
from slice join args using (arg_set_id);

select ifnull(sum(value), 0) || ' errors, ' || (select count(*) from slice where dur < 0) ||
       ' unfinished slices'
from stats where severity != 'info' or name like 'misplaced%';

select process.name || ' has ' || count(*) || ' threads'
from thread join process using (upid) where pid != 0 group by upid order by 1;

select 'a worker has ' || count(*) || ' slices to depth ' || max(depth)
from slice join thread_track on track_id = thread_track.id
group by utid having sum(slice.name = 'work') > 0;

select name || ' ' || key || ' ' || replace(value, char(10), '\n') from detail
where key = 'args.text' or value in ('1000', '-30000') order by 1;

select name || ' ' || key || ' ' || value from detail
where key in ('exit', 'resumed', 'began_earlier') and name != 'schedule' order by 1;

-- Each function's calls, and the time of those that are not inside another of its own.
select 'function ' || name || '|' ||
       sum(id not in (select id from detail where key in ('resumed', 'began_earlier'))) || '|' ||
       iif(name in ('descend', 'factorial'), max(dur), sum(dur))
from slice group by name order by name;
