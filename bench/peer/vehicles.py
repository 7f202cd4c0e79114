def judge_vehicles(): pass
