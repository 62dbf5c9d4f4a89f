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
